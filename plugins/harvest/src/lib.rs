//! Harvesting trees, rocks and the like. The harvester's region counts the time, and the object's decides who gets
//! the yield.

mod harvesting;
mod objects;

use marchland_kernel::{
    departures::Despawning,
    entity::Departure,
    game::YEAR,
    prelude::*,
    protocol::{HarvestOutcome, OwnState},
    travel::Teleporting,
};
use marchland_vitals::{Died, Hurt};
use serde::Deserialize;

use crate::harvesting::{Harvesting, end};
pub use crate::objects::{deplete, looks_depleted, nearest};

pub struct HarvestPlugin;

impl Plugin for HarvestPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.table::<HarvestRules>("harvest");
        region.component::<Harvesting>("harvesting").saved(Save::EachSecond);
        region.component::<objects::Depleted>("depleted").compact().ghosted();
        region.init_resource::<harvesting::Endings>();
        region.protocol_command(harvesting::start);
        region.protocol_command(harvesting::cancel).even_if_store_away();
        region.region_letter("harvest_claim", harvesting::receive_claim);
        region.letter_with_items("harvest_ended", harvesting::receive_ending);

        region.listen(objects::follow_edits);
        region.listen(objects::publish_regrowth);
        region.listen(harvesting::show_posture);
        region.listen(|world, it: &mut Teleporting| end(world, it.entity, HarvestOutcome::Moved));
        region.listen(|world, it: &mut Died| end(world, it.entity, HarvestOutcome::Hurt));
        region.listen(|world, Hurt { entity, hit }| {
            if hit.damage > 0.0 || hit.stun > 0.0 {
                end(world, *entity, HarvestOutcome::Hurt);
            }
        });
        region.listen(|world, &mut Despawning { entity, departure }| {
            if departure == Departure::Offline {
                end(world, entity, HarvestOutcome::Cancelled);
            }
        });
        region.fill(|_, entity, own: &mut OwnState| {
            own.harvest_progress = entity.get().map(Harvesting::progress)
        });

        region.system(Phase::Input, harvesting::hear_heartbeats);
        region.system(Phase::Update, harvesting::advance_harvests);
        region.system(Phase::PostUpdate, harvesting::conclude_harvests);
        region.system(Phase::PostUpdate, objects::regrow_objects);
        region.system(Phase::Sync, objects::publish_depleted_objects);
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HarvestRules {
    /// Moving this far from where it began ends a harvest.
    pub max_drift: f32,
    /// So does this long without a heartbeat.
    pub heartbeat_timeout: f32,
}

impl Default for HarvestRules {
    fn default() -> Self {
        Self { max_drift: 1.0, heartbeat_timeout: 2.0 }
    }
}

impl Table for HarvestRules {
    fn check(&self, check: &mut Checker) {
        check.within("max_drift", self.max_drift, 0.01..=100.0);
        check.within("heartbeat_timeout", self.heartbeat_timeout, 0.1..=YEAR);
    }
}
