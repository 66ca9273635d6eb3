//! What a hit does to an NPC's mind at once, before its next decision.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::Hit;
use marchland_game::Routine;
use marchland_scripting::Field;
use marchland_space::{EntityId, Vec2, Vec3Swizzles, facing};

use super::{
    Mind, Npc, Quarry,
    legs::Legs,
    words::{Behaviour, CombatWord, Emotion, Priority, Stance, tenths},
};
use crate::{
    border::ghosts, entity::traits, figure::short_hash, movement::Placement, points::point, setting::Tick,
};

/// What being hurt by a player takes off an NPC's disposition.
const GRUDGE: i8 = 60;
/// The threat of a target that has only been seen. Damage adds 1 for each half percent of health.
const THREAT_OF_SIGHT: u8 = 10;

/// One that has given a fight up answers no blow on its way home, so none can hurt it.
pub fn evades(entity: EntityRef) -> bool {
    let has_given_up = |mind: &Mind| mind.behaviour.priority() == Priority::Leash;
    entity.get().is_some_and(has_given_up) && !entity.contains::<traits::Passive>()
}

/// The damage that gets through. Only an NPC can defend, and only against what it faces.
pub fn parry(entity: EntityRef, hit: &Hit) -> f32 {
    let Ok((mind, placement)) = entity.get_components::<(&Mind, &Placement)>() else { return hit.damage };
    let is_in_front = |from: Vec2| facing(placement.yaw).dot(from - placement.position.xz()) > 0.0;
    let is_parried = mind.combat.stance() == Stance::Defending
        && hit.source.as_ref().is_some_and(|it| is_in_front(point(it.position)));
    if is_parried { hit.damage / 2.0 } else { hit.damage }
}

/// `harm` is the share of its health that the NPC has lost.
pub fn react(world: &mut World, entity: Entity, hit: &Hit, harm: f32) {
    let (now, is_watched) = (world.resource::<Tick>().short_clock(), world.resource::<Tick>().watched);
    let parts = world.entity_mut(entity).into_components_mut::<(&Npc, &Placement, &mut Mind, &mut Legs)>();
    let Ok((npc, placement, mut mind, mut legs)) = parts else { return };
    let id = hit.source.as_ref().and_then(|source| EntityId::try_from(&source.id).ok());
    if harm == 0.0 && hit.stun == 0.0 {
        if hit.heal > 0.0 && id.is_some() {
            mind.feel(Emotion::Happy, id);
        }
        return;
    }
    mind.behaviour.set_stealthy(false);
    if hit.stun > 0.0 && !mind.feels(Emotion::Berserk) {
        let still_stunned = if mind.combat.stance() == Stance::Stunned { mind.held_for } else { 0 };
        mind.held_for = tenths(hit.stun).max(still_stunned).max(1);
        mind.combat.set_stance(Stance::Stunned);
    }
    let Some((source, id)) = hit.source.as_ref().zip(id) else { return };
    let emotion =
        if mind.behaviour.behaviour() == Behaviour::Flee { Emotion::Afraid } else { Emotion::Angry };
    mind.feel(emotion, Some(id));
    if source.is_player {
        let disposition = mind.social.disposition().saturating_sub(GRUDGE);
        mind.social.set_disposition(disposition);
    }
    // No fight begins where nobody is looking, or two NPCs could keep a region awake by turns.
    if mind.behaviour.interruptible() && (is_watched || mind.quarry.is_some()) {
        let (from, threat, before) =
            (point(source.position), (harm * 200.0).ceil() as u8, mind.combat.threat());
        match &mut mind.quarry {
            Some(quarry) if quarry.id == id => {
                (quarry.last_seen, quarry.unseen_for) = (from, 0);
                mind.combat.set_threat(before.saturating_add(threat));
            }
            Some(_) if threat <= before => mind.combat.set_threat(before - threat),
            _ => {
                mind.take_on(id, from, npc, placement.position.xz(), &mut legs, now);
                mind.combat.set_threat(threat.max(THREAT_OF_SIGHT));
            }
        }
        mind.startled = true;
    }
}

/// Has it fight one that it can know of, whatever it thinks of that one.
pub fn set_on(world: &mut World, entity: Entity, target: EntityId) {
    let (now, Some((_, target))) = (world.resource::<Tick>().short_clock(), ghosts::sight(world, target))
    else {
        return;
    };
    traits::set(world, entity, Field::Dormant, None);
    let parts = world.entity_mut(entity).into_components_mut::<(&Npc, &Placement, &mut Mind, &mut Legs)>();
    if let Some((npc, placement, mut mind, mut legs)) =
        parts.ok().filter(|(_, _, mind, _)| !mind.has_fallen())
    {
        mind.take_on(target.id, target.point(), npc, placement.position.xz(), &mut legs, now);
        mind.startle();
    }
}

pub fn die(world: &mut World, entity: Entity) {
    if let Ok((npc, mut mind, mut legs)) =
        world.entity_mut(entity).into_components_mut::<(&Npc, &mut Mind, &mut Legs)>()
    {
        mind.drop_quarry();
        (mind.combat, mind.emotional) = (CombatWord::new().with_stance(Stance::Dead), Default::default());
        mind.behaviour = mind.behaviour.with_behaviour(Behaviour::Idle);
        (mind.busy_for, mind.held_for) = (tenths(npc.calling.kind.corpse_time).max(1), 0);
        legs.halt();
    }
}

impl Mind {
    pub(super) fn take_on(
        &mut self,
        id: EntityId,
        last_seen: Vec2,
        npc: &Npc,
        here: Vec2,
        legs: &mut Legs,
        now: u16,
    ) {
        // Those whose routine takes them far from home are leashed to where they left it.
        let anchor = match (self.quarry, npc.calling.routine) {
            (Some(quarry), _) => quarry.anchor,
            _ if self.behaviour.behaviour() == Behaviour::ReturnHome => legs.goal,
            (None, Routine::Patrol | Routine::Scripted | Routine::Follow) => here,
            (None, _) => npc.home,
        };
        // Or two attackers could take turns.
        let thwarted_for = self.quarry.map_or(0, |quarry| quarry.thwarted_for);
        if self
            .quarry
            .replace(Quarry { id, last_seen, unseen_for: 0, anchor, foothold: here, thwarted_for })
            .is_none()
        {
            if self.is_at_work() {
                self.behaviour.set_waypoint(0);
            }
            let behaviour = self.behaviour.with_behaviour(npc.calling.routine.into());
            (self.behaviour, self.busy_for) = (behaviour.with_priority(Priority::Fight).with_started(now), 0);
            legs.halt();
        }
        self.combat = self.combat.with_target(short_hash(id)).with_combo(0).with_threat(THREAT_OF_SIGHT);
    }

    pub(super) fn drop_quarry(&mut self) {
        self.quarry = None;
        self.combat = self
            .combat
            .with_stance(Stance::Idle)
            .with_target(0)
            .with_combo(0)
            .with_threat(0)
            .with_damage_modifier(0);
        self.social =
            self.social.with_called_help(false).with_received_help(false).with_sharing_target(false);
    }
}
