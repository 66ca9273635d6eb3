//! The use of a skill, by a player or an NPC alike.

use marchland_kernel::{
    causes,
    dirty::{self, event},
    entity,
    game::SIGHT_METRES,
    players::{out_of_sight, refused},
    prelude::*,
    proto::TraceContext,
    protocol::{Event, EventKind},
    sight::{Figure, FigureData, SpatialIndex},
    space::yaw_of,
};
use marchland_movement::Movement;
use marchland_physics_plugin::{RayTicket, Rays};
use marchland_vitals::{Assailant, CONCEALED, CombatRules, Health, Hit, Stats};

use crate::{config::Skill, past::Past, projectiles::Projectile};

/// A blow lifts a body a little as it knocks it away.
const LIFT: f32 = 0.3;

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Attack,
    Ability,
}

impl Slot {
    /// Its name among a character's cooldowns.
    pub(crate) fn cooldown(self) -> &'static str {
        if self == Self::Attack { "attack" } else { "ability" }
    }
}

pub struct Strike {
    pub attacker: EntityId,
    pub slot: Slot,
    pub skill: Skill,
    pub target: Option<Target>,
    /// The moment that its player was being shown. 0 is now.
    pub seen_micros: u64,
    /// The marks of those whom an area or a projectile reaches.
    pub reaches: u32,
    /// Multiplies the damage.
    pub scale: f32,
    /// A player's, which awaits its result.
    pub command: Option<u64>,
    pub trace: Option<TraceContext>,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub figure: Figure,
    pub seen_at: Vec3,
}

impl Target {
    pub fn now(figure: Figure) -> Self {
        Self { figure, seen_at: figure.position }
    }

    pub fn as_seen(world: &World, figure: Figure, seen_micros: u64) -> Self {
        let then = world.resource::<Past>().position(
            figure.id,
            seen_micros,
            world.resource(),
            world.resource::<Config<CombatRules>>(),
        );
        Self { figure, seen_at: then.unwrap_or(figure.position) }
    }

    pub fn aim_point(&self, region: &RegionInfo) -> Vec3 {
        self.seen_at + self.figure.eye(&region.movement)
    }
}

/// This tick's, each with the ray that checks its line of sight.
#[derive(Resource, Default)]
pub struct Strikes(Vec<(Strike, Option<RayTicket>)>);

impl Strikes {
    pub fn add(&mut self, strike: Strike) {
        self.0.push((strike, None));
    }
}

pub fn aim_strikes(
    (region, entities): (Res<RegionInfo>, Res<Entities>),
    figures: Query<FigureData>,
    mut strikes: ResMut<Strikes>,
    mut rays: ResMut<Rays>,
) {
    // Stable, so that one player's commands stay in order.
    strikes.0.sort_by_key(|(strike, _)| strike.attacker);
    for (strike, ray) in strikes.0.iter_mut().filter(|(strike, _)| strike.skill.projectile.is_none()) {
        let from = entities.get(strike.attacker).and_then(|entity| Some(figures.get(entity).ok()?.figure()));
        *ray = from.zip(strike.target).map(|(from, target)| {
            rays.cast(from.position + from.eye(&region.movement), target.aim_point(&region))
        });
    }
}

pub fn land_strikes(world: &mut World) {
    for (strike, ray) in std::mem::take(&mut world.resource_mut::<Strikes>().0) {
        let Some(entity) = entity::find(world, strike.attacker) else {
            call_off(world, &strike);
            continue;
        };
        let obstacle = ray.and_then(|ray| world.resource::<Rays>().obstacle(ray));
        let is_clear =
            obstacle.is_none_or(|obstacle| obstacle.body == strike.target.map(|target| target.figure.id));
        let may_land = match strike.command {
            Some(command) => answer(&mut Actor { world, entity }, command, &strike, is_clear),
            None => is_clear && world.entity(entity).expect::<Health>().is_alive(),
        };
        if may_land {
            causes::resume(world, strike.trace.clone(), |world| land(world, entity, &strike));
        }
    }
}

/// A script has sent the attacker away in this very tick. Its command still needs a result.
fn call_off(world: &mut World, strike: &Strike) {
    if let Some((entity, command)) = world.resource::<Entities>().get(strike.attacker).zip(strike.command) {
        let refusal = refused(Error::new(ErrorCode::Busy, "the attacker has been taken elsewhere"));
        Actor { world, entity }.answer(command, refusal);
    }
}

/// Returns whether the command has succeeded.
fn answer(actor: &mut Actor, command: u64, strike: &Strike, is_clear: bool) -> bool {
    let paid = if is_clear { pay(actor, strike.slot, &strike.skill) } else { Err(out_of_sight()) };
    let has_succeeded = paid.is_ok();
    actor.answer(command, paid.err().map(refused).unwrap_or_default());
    has_succeeded
}

pub fn check_ready(actor: &Actor, slot: Slot, skill: &Skill) -> Result<(), Error> {
    let cooldown = actor.expect::<Cooldowns>().left(slot.cooldown());
    if cooldown > 0.0 {
        return Err(Error::new(ErrorCode::CoolingDown, format!("it is ready in {cooldown:.1} s")));
    }
    if actor.expect::<Stats>().mana < skill.cost {
        return Err(Error::new(ErrorCode::NotEnoughMana, format!("it takes {} mana", skill.cost)));
    }
    Ok(())
}

/// Checks again, since an earlier strike of the same tick may have killed or stunned the actor, or been its own.
fn pay(actor: &mut Actor, slot: Slot, skill: &Skill) -> Result<(), Error> {
    actor.check_able()?;
    check_ready(actor, slot, skill)?;
    actor.expect_mut::<Stats>().mana -= skill.cost;
    let mut cooldowns = actor.expect_mut::<Cooldowns>();
    cooldowns.set(slot.cooldown(), skill.cooldown);
    // Any other skill gives away one who is concealed.
    cooldowns.set(CONCEALED, skill.conceal);
    Ok(())
}

fn land(world: &mut World, entity: Entity, strike: &Strike) {
    let (skill, target) = (&strike.skill, strike.target.map(|target| target.figure));
    let position = world.entity(entity).position();
    if let Some((mut placement, way)) = world
        .get_mut::<Placement>(entity)
        .zip(target.and_then(|it| (it.point() - position.xz()).try_normalize()))
    {
        placement.yaw = yaw_of(way);
    }
    let kind = if strike.slot == Slot::Attack { EventKind::Attacked } else { EventKind::UsedAbility };
    dirty::show_event(
        world,
        entity,
        Event { name: skill.name.clone(), ..event(kind, target.map(|it| it.id)) },
    );

    let eye = eye_of(world, entity);
    if let Some(projectile) = &skill.projectile {
        let at_target =
            target.and_then(|it| (Target::now(it).aim_point(world.resource()) - eye).try_normalize());
        let direction = at_target.unwrap_or(world.entity(entity).expect::<Movement>().motion.aim());
        let hit = strike.hit(position, direction.xz(), false);
        let flying = Projectile {
            velocity: direction * projectile.speed,
            metres_left: skill.range,
            hit,
            foes: strike.reaches,
        };
        return flying.launch(world, &projectile.asset, eye);
    }
    let victims = match target {
        _ if skill.area => in_area(world, eye, position, strike),
        Some(target) => vec![target],
        None => Vec::from_iter(Figure::of(world.entity(entity))),
    };
    for victim in victims {
        let hit = strike.hit(position, victim.point() - position.xz(), victim.has_its_back_to(position.xz()));
        mail::send(world, victim.id, &hit);
    }
}

pub fn eye_of(world: &World, entity: Entity) -> Vec3 {
    let parts = world.entity(entity);
    parts.position()
        + Figure::of(parts).map_or(Vec3::ZERO, |it| it.eye(&world.resource::<RegionInfo>().movement))
}

fn in_area(world: &World, eye: Vec3, position: Vec3, strike: &Strike) -> Vec<Figure> {
    let is_reached = |figure: &Figure| {
        let target = Target::as_seen(world, *figure, strike.seen_micros);
        (figure.id != strike.attacker || strike.skill.is_friendly())
            && (target.seen_at.distance(position) <= strike.skill.range || figure.id == strike.attacker)
            && world.resource::<Terrain>().cast(eye, target.aim_point(world.resource())).is_none()
    };
    // One that was seen in range may have run some way since.
    let radius = if strike.seen_micros == 0 { strike.skill.range } else { SIGHT_METRES };
    let near = world.resource::<SpatialIndex>().around(position.xz(), radius, strike.reaches);
    let mut victims = Vec::from_iter(near.copied().filter(is_reached));
    victims.sort_by_key(|figure| figure.id);
    victims
}

impl Strike {
    fn hit(&self, from: Vec3, direction: Vec2, from_behind: bool) -> Hit {
        let (skill, away) = (&self.skill, direction.normalize_or_zero());
        Hit {
            source: Some(Assailant { id: self.attacker, position: from, is_player: self.command.is_some() }),
            damage: skill.damage() * self.scale * if from_behind { skill.from_behind } else { 1.0 },
            heal: skill.heal,
            stun: skill.stun,
            impulse: Vec3::new(away.x, LIFT, away.y).normalize() * skill.impulse,
        }
    }
}
