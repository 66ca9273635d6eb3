use std::collections::BTreeMap;

use marchland_cluster_proto::{CharacterRecord, Container, EntityRecord, KeeperKind, names};
use marchland_protocol::{EntityKind, ItemStack};
use marchland_space::{Motion, ObjectId, Quat, Vec3Swizzles, at_ground_level, wire::vec3};

use crate::{
    parts::{Encoded, entrance, field, hit, id, object, offer, point, slot},
    v1::{self, entity_record::Role},
};

pub fn convert(old: v1::EntityRecord) -> EntityRecord {
    let v1::EntityRecord { id: own, handoffs, position, yaw, fields, teleported, family, .. } = old;
    let family = family.into_iter().map(convert).collect();
    let mut new = EntityRecord {
        id: own,
        handoffs,
        position,
        yaw,
        fields: fields.into_iter().map(|(name, value)| (field(name), value)).collect(),
        teleported,
        family,
        ..EntityRecord::default()
    };
    let (mut components, bag) = (Encoded::default(), old.inventory.unwrap_or_default());
    keep(
        &mut new,
        names::BAG,
        KeeperKind::Unspecified,
        bag.slots.into_iter().filter_map(|slot| Some((slot.index, slot.stack?))),
    );
    keep(&mut new, names::WAITING, KeeperKind::Waiting, (0..).zip(bag.waiting));
    components.add_some("spawner", old.origin.map(slot));
    components.add_some("triggers", (!old.inside.is_empty()).then_some(old.inside));
    if let Some(v1::Licence { heard_at_millis, moved_until_millis }) = old.licence {
        components.add("authority_lease", fields! { heard_at_millis, moved_until_millis });
    }
    if let Some(Role::Character(_) | Role::Npc(_)) = old.role {
        components.add("health", old.health);
        components.add("movement", Motion::from(old.motion.unwrap_or_default()));
    }

    let (kind, class) = match old.role {
        Some(Role::Character(character)) => {
            (EntityKind::Player, add_character(&mut new, &mut components, character, old.health))
        }
        // Its plugin makes it an enemy or a boss, as the game has it.
        Some(Role::Npc(npc)) => (EntityKind::Npc, add_npc(&mut components, npc)),
        Some(Role::GroundItem(v1::GroundItemRecord { stack, expires_at_millis, dropped_by })) => {
            let stack = stack.unwrap_or_default();
            keep(&mut new, "ground", KeeperKind::Ground, [(0, stack.clone())]);
            components.add(
                "ground_item",
                fields! { stack: &stack, expires_at_millis, dropped_by: id(&dropped_by) },
            );
            (EntityKind::GroundItem, stack.item)
        }
        Some(Role::Object(v1::ObjectRecord { object: which, regrows_at_millis, placed })) => {
            components.add("depleted", fields! { object: object(which), regrows_at_millis, placed });
            (EntityKind::Object, String::new())
        }
        Some(Role::Body(v1::BodyRecord { kind, motion })) => {
            let motion = motion.unwrap_or_default();
            let rotation =
                motion.rotation.map_or(Quat::IDENTITY, |it| Quat::from_xyzw(it.x, it.y, it.z, it.w));
            let motion = fields! { rotation, velocity: vec3(motion.velocity), spin: vec3(motion.spin), asleep: motion.asleep };
            components.add("body", fields! { kind: &kind, motion });
            (EntityKind::Body, kind)
        }
        Some(Role::Projectile(v1::ProjectileRecord { asset, velocity, metres_left, hit: does, foes })) => {
            components.add(
                "projectile",
                fields! { velocity: vec3(velocity), metres_left, hit: hit(does.unwrap_or_default()), foes },
            );
            (EntityKind::Projectile, asset)
        }
        Some(Role::Prop(v1::PropRecord { class, key })) => {
            new.name = key;
            (EntityKind::Prop, class)
        }
        None => Default::default(),
    };
    EntityRecord { kind: kind.into(), class, components: components.0, ..new }
}

fn keep(
    entity: &mut EntityRecord,
    container: &str,
    kind: KeeperKind,
    slots: impl IntoIterator<Item = (u32, ItemStack)>,
) {
    let slots = BTreeMap::from_iter(slots);
    entity
        .containers
        .extend((!slots.is_empty()).then(|| (container.into(), Container { kind: kind.into(), slots })));
}

/// Returns its class.
fn add_character(
    new: &mut EntityRecord,
    components: &mut Encoded,
    old: v1::CharacterRecord,
    health: f32,
) -> String {
    let timers = old.timers.unwrap_or_default();
    let cooldowns = [
        ("attack", timers.attack_cooldown),
        ("ability", timers.ability_cooldown),
        ("stunned", timers.stunned_for),
        ("concealed", timers.concealed_for),
        ("chatter", timers.chatter),
        ("trigger", timers.trigger_cooldown),
        ("trade", timers.trade_cooldown),
    ];
    components
        .add("cooldowns", BTreeMap::from_iter(cooldowns.into_iter().filter(|&(_, seconds)| seconds > 0.0)));
    components.add_some("dead_for", (health <= 0.0).then_some(timers.dead_for));
    components.add("resources", fields! { mana: old.mana, energy: old.energy });
    components.add_some("in_portal", old.in_portal.then_some([(); 0]));
    components.add_some("entrance", old.entrance.map(entrance));
    if let Some(v1::HarvestRecord { object: which, started_at, seconds, seconds_left, heartbeat_left }) =
        old.harvest
    {
        components.add("harvesting", fields! { object: object(which), started_at: vec3(started_at), seconds, seconds_left, heartbeat_left });
    }
    if let Some(trade) = old.trade {
        let v1::TradeRecord { partner_name, expires_at_millis, pledged, proposed, .. } = trade;
        let own = trade.own.unwrap_or_default();
        keep(new, "escrow", KeeperKind::Escrow, (0..).zip(own.items.iter().filter(|_| !pledged).cloned()));
        let (own, theirs) = (offer(own), trade.theirs.map(offer));
        components.add("trade", fields! { id: id(&trade.id), partner: id(&trade.partner), partner_name, own, theirs, expires_at_millis, pledged, proposed });
    }
    let v1::CharacterRecord {
        account,
        generation,
        session,
        command_mark,
        last_notice,
        notices,
        teleports,
        beacons,
        deleted,
        mute,
        ..
    } = old;
    let character = CharacterRecord {
        account,
        generation,
        session,
        command_mark,
        last_notice,
        notices,
        teleports,
        beacons,
        deleted,
        mute,
        kicked: None,
    };
    (new.name, new.character) = (old.name, Some(Box::new(character)));
    old.class
}

/// Returns its archetype.
fn add_npc(components: &mut Encoded, old: v1::NpcRecord) -> String {
    let v1::NpcRecord {
        emotional,
        combat,
        behaviour,
        social,
        busy_for,
        held_for,
        startled,
        pace,
        progress,
        ..
    } = old;
    let place = |it| at_ground_level(point(it));
    let opponent = old.quarry.and_then(|v1::QuarryRecord { id: whom, last_seen, unseen_for, anchor }| {
        let (last_seen, anchor) = (place(last_seen), place(anchor));
        Some(
            fields! { id: id(&whom)?, last_seen, unseen_for, anchor, foothold: anchor.xz(), thwarted_for: 0 },
        )
    });
    let (home, object) = (place(old.home), old.object.map(ObjectId::from));
    components.add("mind", fields! { home, emotional, combat, behaviour, social, busy_for, held_for, startled, opponent, object });
    let path = Vec::from_iter(old.path.into_iter().map(Some).map(place));
    components.add("nav_agent", fields! { goal: place(old.goal), path, pace, progress });
    old.archetype
}
