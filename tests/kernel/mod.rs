mod bare;
mod cluster;
mod data;
/// What `marchland new --rust` starts a project with, and its own tests.
#[path = "../../template-rust/src/odometer.rs"]
mod odometer;
mod setup;

use marchland::prelude::*;

/// Two plugins that are made on the spot.
struct First(fn(&mut RegionBuilder));
struct Second(fn(&mut RegionBuilder));

impl Plugin for First {
    fn build(&self, region: &mut RegionBuilder) {
        self.0(region);
    }
}

impl Plugin for Second {
    fn build(&self, region: &mut RegionBuilder) {
        self.0(region);
    }
}
