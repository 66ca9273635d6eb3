//! The default game, played as a newcomer would.

use std::collections::BTreeSet;

use marchland_client::{Entity, Login, Session};
use marchland_protocol::{EntityKind, Stance, UseItem, command::Action};
use marchland_space::{Intent, Vec2, Vec3Swizzles};

use super::pick_up;
use crate::support::games;
use crate::support::{cluster::VIRTUAL, games::at, player::Player};

#[tokio::test(start_paused = true)]
async fn the_town_is_alive_and_safe() {
    let cluster = VIRTUAL.start(games::built_in()).await;
    let ada = cluster.log_in(Login::guest("Ada")).await;
    let names =
        ada.session(|it| BTreeSet::from_iter(it.replica().entities().map(|it| it.description.name.clone())));
    for name in [
        "Villager",
        "Guard",
        "Town crier",
        "Woodcutter",
        "Dog",
        "Crate",
        "Barrel",
        "Deer",
        "Wolf",
        "Bandit",
        "Bandit chief",
    ] {
        assert!(names.contains(name), "no {name} among {names:?}");
    }
    ada.spot("wood").await;
    assert!(ada.history(|it| it.chat.iter().any(|line| line.name == "Town crier")));
    assert_eq!(ada.sees(ada.id()).unwrap().health.unwrap().current, 100);
}

fn nearest(session: &Session, within: f32, wanted: impl Fn(&Entity) -> bool) -> Option<&Entity> {
    let distance = |entity: &Entity| entity.position().distance(session.position());
    session
        .replica()
        .entities()
        .filter(|it| wanted(it) && distance(it) < within)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// One tick of a plain player: drinks when low, steps out of a cast, fights what is near, loots, or walks on.
fn play(session: &mut Session, goal: Vec2) {
    let (here, own) = (session.position().xz(), *session.own());
    let is_foe = |it: &Entity| {
        matches!(it.kind(), EntityKind::Enemy | EntityKind::Boss) && it.health.unwrap().current > 0
    };
    let (foe, loot) = (
        nearest(session, 9.0, is_foe).cloned(),
        nearest(session, 5.0, |it| it.kind() == EntityKind::GroundItem).cloned(),
    );
    let health = session.replica().entity(session.character()).map_or(0, |it| it.health.unwrap().current);
    let remedy = session
        .inventory()
        .iter()
        .find(|(_, it)| ["potion", "berries"].contains(&&*it.item))
        .map(|(&slot, _)| slot);
    let way = match &foe {
        Some(foe) if foe.kind() == EntityKind::Boss && foe.demeanour.unwrap().stance() == Stance::Casting => {
            here - foe.position().xz()
        }
        Some(foe) => Some(foe.position().xz() - here).filter(|way| way.length() > 2.0).unwrap_or_default(),
        None if health < 90 => Vec2::ZERO,
        None => goal - here,
    };
    session.step(Intent::walk(way));
    match (foe, loot, remedy) {
        _ if session.pending_commands() > 0 => 0,
        (Some(_), _, Some(slot)) if health < 35 => session.command(Action::UseItem(UseItem { slot })),
        (Some(foe), ..) if own.attack_cooldown == 0.0 => session.attack(foe.id),
        (Some(foe), ..) if own.ability_cooldown == 0.0 => session.use_ability(Some(foe.id)),
        (None, Some(loot), _) => session.command(pick_up(&loot.id.into())),
        _ => 0,
    };
}

async fn fight_through_to(player: &Player, x: f32, z: f32) {
    for _ in 0..3000 {
        if player.position().xz().distance(Vec2::new(x, z)) < 1.0 || player.zone().instance == 0 {
            return;
        }
        player.session(|session| play(session, Vec2::new(x, z)));
        player.ticks(1).await;
    }
    panic!("stuck at {}", player.position());
}

#[tokio::test(start_paused = true)]
async fn a_lone_knight_who_dodges_can_clear_the_crypt_and_take_the_crown_home() {
    let cluster = VIRTUAL.start(games::built_in()).await;
    let mut knight = at(0.0, -244.0);
    (knight.entity.class, knight.entity.teleported) = ("Knight".into(), true);
    let ada = cluster.join(knight).await;
    ada.walk_through_portal(0.0, -240.0).await;
    for (x, z) in [
        (0.0, 38.0),
        (0.0, 9.5),
        (-42.0, 9.5),
        (0.0, 9.5),
        (0.0, -30.0),
        (3.0, -40.0),
        (3.0, -47.0),
        (0.0, -50.0),
    ] {
        fight_through_to(&ada, x, z).await;
    }
    ada.until("the town", |session| session.zone().instance == 0 && session.position().xz().length() < 25.0)
        .await;
    assert_eq!(ada.count("crown"), 1);
}
