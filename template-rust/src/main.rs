mod odometer;

use marchland::prelude::*;

fn main() -> std::process::ExitCode {
    marchland::run(DefaultPlugins.add(odometer::OdometerPlugin))
}
