//! Walking, swimming, flying and driving, by the same step that clients predict, for players and for whatever another plugin steers.

mod authority;
mod footing;
mod mover;
mod placing;
mod rules;
mod scripting;
mod walking;

use marchland_kernel::{
    family::ControlChanged,
    prelude::*,
    protocol::MovementRules,
    sight::{Marks, marks},
    travel::Arrived,
};
use marchland_vitals::StatsChanged;

pub use crate::{
    mover::{AnimationState, Movement, Moving, MovingItem, OwnRules, Posture, Stepper, Strides, rules_of},
    rules::{BASE_SPEED, Gait, LOCOMOTION, Overrides, modified_speed, set_gait},
    walking::Footprints,
};

pub struct MovementPlugin;

impl Plugin for MovementPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region
            .component::<Movement>("movement")
            .compact()
            .saved(Save::Incidentally)
            .required_by::<Character>();
        region.component::<authority::AuthorityLease>("authority_lease").saved(Save::EachSecond);
        region.resource::<placing::HasFreedTheEnclosed>("freed").transient();
        region.init_resource::<Footprints>();
        region.init_resource::<Strides>();
        region.init_resource::<mover::Plummeting>();
        region.marks(Marks::new(marks::SIZE, 0), OwnRules::marks);
        scripting::install(region);

        region.listen(rules::follow_control);
        region.listen(rules::follow_field);
        region.listen(|world, &mut StatsChanged { entity }| {
            rules::follow_control(world, &mut ControlChanged { entity })
        });
        region.listen(placing::follow_placement);
        region.listen(placing::dismount);
        region.listen(placing::free_the_enclosed);
        region.listen(placing::follow_velocity);
        region.listen(placing::follow_solids);
        // The world may have changed while it was away.
        region.listen(|world, it: &mut Arrived| placing::settle(world, it.entity));
        region.listen(|world, it: &mut Joined| placing::settle(world, it.entity));
        region.listen(authority::follow_control);
        region.fill(walking::show_own);
        region.fill(rules::show_size);
        region.fill(|world, entity, it: &mut MovementRules| *it = rules_of(world, entity));

        region.system(Phase::Input, walking::earn_step_credit);
        region.system(Phase::Input, walking::move_players);
        region.system(Phase::Input, walking::settle_quiet_players);
        region.system(Phase::Input, authority::apply_reports);
        region.system(Phase::Input, authority::revoke_lapsed_leases);
        region.system(Phase::PostUpdate, placing::rescue_the_fallen);
        region.system(Phase::Sync, mover::animate_movers).last();
    }
}
