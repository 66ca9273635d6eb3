//! Portals, and how those to a dungeon deal out its instances.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Entrance, Gate, InstanceClosed, Party};
use marchland_game::{Instancing, Portal};
use marchland_protocol::{Error, ErrorCode, PortalRefusal, notice};
use marchland_space::{Land, Random, Vec2, Vec3, Vec3Swizzles, ZoneId, wire};

use super::{instances, travel};
use crate::{
    entity::{Departure, Departures, NetId},
    land::Terrain,
    movement::Placement,
    output::saving::Saving,
    players::{Actor, Character, walking::Footprints},
    setting::{Setting, Tick},
    vitals::Health,
};

/// By portal.
#[derive(Resource, Default)]
pub struct Gates(pub BTreeMap<String, Gate>);

type Traveller<'a> = (&'a NetId, &'a Placement, &'a Health, &'a Character);

pub fn pass_portals(world: &mut World, characters: &mut QueryState<Traveller>) {
    let (setting, terrain) = (world.resource::<Setting>(), world.resource::<Terrain>());
    let (game, here, layout) = (Arc::clone(&setting.game), setting.region, setting.layout);
    let portals = &game.known_zone(here.zone).portals;
    let is_paused = world.resource::<Tick>().store_away;
    let portal_at = |position: Vec3| {
        portals.iter().find(|(_, portal)| {
            let volume = portal.volume();
            volume.covers(position.xz(), 0.0)
                && terrain.ground_at(volume.base.xz()).is_some_and(|y| position.y < y + volume.height)
        })
    };
    let passed = world
        .resource::<Footprints>()
        .0
        .iter()
        .filter_map(|&(id, position)| Some((id, (portal_at(position)?, position))));
    let passed = BTreeMap::from_iter(passed);
    let changes =
        characters.iter(world).filter_map(|(id, &Placement { position, .. }, health, character)| {
            let entered = portal_at(position).map(|portal| (portal, position)).or(passed.get(&id.0).copied());
            (entered.is_some() != character.in_portal && health.is_alive() && !is_paused)
                .then_some((id.0, entered))
        });
    for (id, entered) in BTreeMap::from_iter(changes) {
        let Some(mut actor) = Actor::find(world, id) else { continue };
        let Some(((name, portal), position)) = entered else {
            actor.part_mut::<Character>().in_portal = false;
            continue;
        };
        actor.part_mut::<Placement>().position = position;
        let keeper = layout.region_at(portal.at.into());
        if keeper != here {
            // One region must see the whole party, whichever side of a border each of them is on.
            world.resource_mut::<Departures>().0.insert(id, Departure::Handoff(keeper));
            continue;
        }
        actor.part_mut::<Character>().in_portal = true;
        if let Err(reason) = pass(&mut actor, name, portal) {
            actor.notify(notice::Body::PortalRefusal(PortalRefusal {
                portal: name.clone(),
                reason: Some(reason),
            }));
        }
    }
}

fn pass(actor: &mut Actor, name: &str, portal: &Portal) -> Result<(), Error> {
    let Some(to) = &portal.to else {
        instances::send_home(actor);
        return Ok(());
    };
    let (here, game) = (actor.world.resource::<Setting>().region, actor.game());
    let mut zone: ZoneId = to.parse().expect("validated on load");
    if zone.name == here.zone.name {
        zone = here.zone;
    } else if let Some(rules) = game.zones[to].instances {
        let characters = travel::characters_with(actor.world, actor.entity);
        let slot = join_party(actor, name, rules, characters.len() as u32)?;
        // Never 0, and the same for no two portals.
        zone.instance = Random::named(0, &format!("{here}.{name}")).next_u64() << 16 | u64::from(slot);
        let position = wire::vector3(actor.position());
        for entity in characters {
            Actor { world: actor.world, entity }.part_mut::<Character>().entrance =
                Some(Entrance { region: here.to_string(), portal: name.into(), slot, position });
        }
    }
    travel::teleport(actor.world, actor.entity, zone, portal.arrive_at.map(Vec2::from));
    Ok(())
}

/// Returns the slot of the actor's own party, or else of one that is gathering, or else of a new one. `heads` counts
/// the actor, and the characters that it carries.
fn join_party(actor: &mut Actor, portal: &str, rules: Instancing, heads: u32) -> Result<u32, Error> {
    let (id, tick) = (actor.id().into(), actor.world.resource::<Tick>());
    let (now, gathers_until_millis) = (tick.millis, tick.millis_in(rules.gather_time));
    let parties =
        &mut actor.world.resource_mut::<Gates>().into_inner().0.entry(portal.into()).or_default().parties;

    let own = parties.iter().find(|(_, party)| party.members.contains(&id));
    let gathering = parties.iter().find(|(_, party)| {
        now <= party.gathers_until_millis && party.members.len() < rules.party_size as usize
    });
    let free = || (1..=rules.limit).find(|slot| !parties.contains_key(slot));
    let slot = own.or(gathering).map(|(&slot, _)| slot).or_else(free);
    let slot = slot.ok_or_else(|| Error::new(ErrorCode::Busy, "every instance is in use"))?;

    let party = parties.entry(slot).or_insert(Party { gathers_until_millis, ..Party::default() });
    party.sent += heads;
    if !party.members.contains(&id) {
        party.members.push(id);
    }
    actor.world.resource_mut::<Saving>().touch_region();
    Ok(slot)
}

/// Frees the slot, unless someone was on the way in as the instance closed.
pub fn receive_closing(world: &mut World, closed: &InstanceClosed) {
    if let Some(gate) = world.resource_mut::<Gates>().0.get_mut(&closed.portal) {
        gate.parties
            .entry(closed.slot)
            .and_modify(|party| party.sent = party.sent.saturating_sub(closed.admitted));
        gate.parties.retain(|_, party| party.sent > 0);
    }
    world.resource_mut::<Saving>().touch_region();
}
