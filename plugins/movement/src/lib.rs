//! Walking, by the same step that clients predict, for players and for whatever another plugin steers.

mod authority;
mod footing;
mod mover;
mod scripting;
mod walking;

use marchland_kernel::prelude::*;

pub use crate::{
    mover::{AnimationState, Gait, Movement, Moving, MovingItem, Posture, SPEED, Stepper, Strides, set_gait},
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
        region.init_resource::<Footprints>();
        region.init_resource::<Strides>();
        scripting::install(region);

        region.listen(mover::follow_control);
        region.listen(mover::follow_speed);
        region.listen(mover::follow_placement);
        region.listen(authority::follow_control);
        region.fill(walking::show_own);

        region.system(Phase::Input, walking::earn_step_credit);
        region.system(Phase::Input, walking::move_players);
        region.system(Phase::Input, walking::settle_quiet_players);
        region.system(Phase::Input, authority::apply_reports);
        region.system(Phase::Input, authority::revoke_lapsed_leases);
        region.system(Phase::Sync, mover::animate_movers).last();
    }
}
