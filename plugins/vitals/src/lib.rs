//! Stats; health and resources; the hits that change them; and death.
//!
//! Stuns and concealment are [`Cooldowns`].

pub mod config;
mod deaths;
mod gauges;
mod hits;
mod scripting;
mod stats;

use marchland_kernel::{
    departures::Settling,
    players::CanAct,
    prelude::*,
    protocol::{self, HealthChange, OwnState},
    sight::Marks,
};

pub use crate::{
    config::CombatRules,
    deaths::Died,
    gauges::{Health, Resources, restore},
    hits::{Assailant, Blocking, Hit, Hurt, Struck, receive_hit, take_hit},
    scripting::assailant,
    stats::{Modifier, Modifiers, StatBook, StatsChanged, refresh},
};

/// The names of [`Cooldowns`].
pub const STUNNED: &str = "stunned";
pub const CONCEALED: &str = "concealed";

pub mod marks {
    pub use marchland_kernel::sight::marks::{ANY, CENTRED, CHARACTER, OUT as FALLEN};

    /// Enough for a healer to tend, and for a tank to take care.
    pub const WOUNDED: u32 = 1 << 9;
    pub const CONCEALED: u32 = 1 << 15;
}

pub struct VitalsPlugin;

impl Plugin for VitalsPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.table::<CombatRules>("combat");
        region.table::<config::StatKinds>("stats");
        region.table::<config::ResourceKinds>("resources");
        region.init_resource::<StatBook>();
        region.component::<Health>("health").saved(Save::EachSecond).required_by::<Character>();
        region.component::<Resources>("resources").saved(Save::EachSecond).required_by::<Character>();
        region.component::<gauges::Depleted>("depleted_resources");
        region.component::<deaths::DeadFor>("dead_for").saved(Save::EachSecond);
        region.init_resource::<deaths::Deaths>();
        region.letter("hit", |actor, hit| _ = receive_hit(actor, hit, None));
        scripting::install(region);

        region.marks(Marks::new(marks::FALLEN | marks::WOUNDED, 0), |health: &Health| {
            let own = if health.is_alive() {
                u32::from(health.is_wounded()) * marks::WOUNDED
            } else {
                marks::FALLEN
            };
            Marks::new(own, 0)
        });
        region.marks(Marks::new(marks::CONCEALED, 0), |it: &Cooldowns| {
            Marks::new(u32::from(it.is_running(CONCEALED)) * marks::CONCEALED, 0)
        });
        region.listen(|world, it: &mut Spawned| refresh(world, it.entity));
        region.listen(stats::follow_field);
        region.listen(|world, _: &mut Settling| deaths::resolve_deaths(world));
        region.fill(check_able);
        region.fill(show_own);
        region.fill(stats::show_stats);
        region.fill(stats::list_stats);
        region.fill(|_, entity, it: &mut Option<protocol::Resources>| {
            *it = entity.get().and_then(Resources::message)
        });
        region.fill(|_, entity, it: &mut protocol::Entity| it.health = entity.get().map(Health::message));

        region.system(Phase::Update, gauges::regenerate_health);
        region.system(Phase::Update, gauges::regenerate_resources);
        region.system(Phase::PostUpdate, gauges::tell_of_depletion).run_if(gauges::may_tell_of_depletion);
        region.system(Phase::PostUpdate, deaths::resolve_deaths);
        region.system(Phase::PostUpdate, deaths::respawn_characters);
        region.publish("publish_healths", Health::message, |frame, slot, health| {
            frame.healths.push(HealthChange { slot, health: Some(health) });
        });
    }
}

fn check_able(_: &World, entity: EntityRef, CanAct(answer): &mut CanAct) {
    if !entity.expect::<Health>().is_alive() {
        *answer = Err(Error::new(ErrorCode::Dead, "the dead cannot act"));
    } else if entity.expect::<Cooldowns>().is_running(STUNNED) {
        *answer = Err(Error::new(ErrorCode::Stunned, "the stunned cannot act"));
    }
}

fn show_own(world: &World, entity: EntityRef, own: &mut OwnState) {
    let [mana, energy] = [config::MANA, config::ENERGY].map(|name| entity.expect::<Resources>().get(name));
    (own.mana, own.energy, own.stunned_for) = (mana, energy, entity.expect::<Cooldowns>().left(STUNNED));
    own.respawn_in = (!entity.expect::<Health>().is_alive()).then(|| {
        let dead_for = entity.get::<deaths::DeadFor>().map_or(0.0, |it| it.0);
        (world.resource::<Config<CombatRules>>().respawn_time - dead_for).max(0.0)
    });
}
