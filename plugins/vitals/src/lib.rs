//! Health, mana and energy; the hits that change them; and death.
//!
//! Stuns and concealment are [`Cooldowns`].

mod deaths;
mod gauges;
mod hits;
mod scripting;

use marchland_kernel::{
    departures::Settling,
    players::CanAct,
    prelude::*,
    protocol::{self, HealthChange, OwnState},
    sight::Marks,
};
use serde::Deserialize;

pub use crate::{
    deaths::Died,
    gauges::{Health, Stats, restore},
    hits::{Assailant, Blocking, Hit, Hurt, Struck, take_hit},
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
        region.component::<Health>("health").saved(Save::EachSecond).required_by::<Character>();
        region.component::<Stats>("stats").saved(Save::EachSecond).required_by::<Character>();
        region.component::<deaths::DeadFor>("dead_for").saved(Save::EachSecond);
        region.init_resource::<deaths::Deaths>();
        region.letter("hit", hits::receive);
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
        region.listen(gauges::fit_to_game);
        region.listen(|world, _: &mut Settling| deaths::resolve_deaths(world));
        region.fill(check_able);
        region.fill(show_own);
        region.fill(|_, entity, it: &mut protocol::Entity| it.health = entity.get().map(Health::message));

        region.system(Phase::Update, gauges::regenerate_health);
        region.system(Phase::Update, gauges::regenerate_stats);
        region.system(Phase::PostUpdate, deaths::resolve_deaths);
        region.system(Phase::PostUpdate, deaths::respawn_characters);
        region.publish("publish_healths", Health::message, |frame, slot, health| {
            frame.healths.push(HealthChange { slot, health: Some(health) });
        });
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CombatRules {
    /// Players may attack each other.
    pub pvp: bool,
    /// How long a player lies dead.
    pub respawn_time: f32,
    /// How far back an attack is judged against what its player saw.
    pub max_rewind: f32,
}

impl Default for CombatRules {
    fn default() -> Self {
        Self { pvp: true, respawn_time: 5.0, max_rewind: 0.25 }
    }
}

impl Table for CombatRules {
    fn check(&self, check: &mut Checker) {
        check.within("respawn_time", self.respawn_time, 0.0..=3600.0);
        check.within("max_rewind", self.max_rewind, 0.0..=1.0);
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
    let &Stats { mana, energy } = entity.expect();
    (own.mana, own.energy, own.stunned_for) = (mana, energy, entity.expect::<Cooldowns>().left(STUNNED));
    own.respawn_in = (!entity.expect::<Health>().is_alive()).then(|| {
        let dead_for = entity.get::<deaths::DeadFor>().map_or(0.0, |it| it.0);
        (world.resource::<Config<CombatRules>>().respawn_time - dead_for).max(0.0)
    });
}
