//! Counts how far each character has walked.

use marchland::prelude::*;
use serde::{Deserialize, Serialize};

/// A longer step than this is a teleport.
const MAX_STEP_METRES: f32 = 5.0;

pub struct OdometerPlugin;

impl Plugin for OdometerPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region
            .component::<Odometer>("odometer")
            .required_by::<Character>()
            .saved(Save::EachSecond)
            .visible_to(Audience::Owner)
            .scriptable();
        region.command("reset_odometer", reset_odometer);
        region.system(Phase::PostUpdate, count_metres);
    }
}

#[derive(Component, Default, Serialize, Deserialize)]
pub struct Odometer {
    pub metres: f32,
    /// Where it was last read.
    at: Option<Vec3>,
}

fn count_metres(mut walkers: Query<(&Placement, &mut Odometer), Changed<Placement>>) {
    for (placement, mut odometer) in &mut walkers {
        let step = odometer.at.replace(placement.position).map(|before| before.distance(placement.position));
        odometer.metres += step.filter(|&metres| metres <= MAX_STEP_METRES).unwrap_or(0.0);
    }
}

/// Replies with what it had counted.
fn reset_odometer(actor: &mut Actor, (): ()) -> Result<f32, Error> {
    Ok(std::mem::take(&mut actor.expect_mut::<Odometer>().metres))
}

#[cfg(test)]
mod tests {
    use marchland::testing::Rig;

    use super::*;

    const GAME: &str = "zones.overworld.terrain.amplitude = 0";
    const SCRIPT: &str = r#"
        Events.onClient("distance", function(player) return player.character:get("odometer").metres end)
    "#;

    /// She has walked 40 m, over a border.
    fn after_a_walk() -> (Rig, EntityId) {
        let files = [("game.toml", GAME), ("scripts/distance.luau", SCRIPT)];
        let mut rig = Rig::new(DefaultPlugins.add(OdometerPlugin), &files);
        let ada = rig.join("Ada", Vec2::new(-20.0, 40.0));
        let start = rig.region_of(ada);
        rig.walk_to(ada, Vec2::new(20.0, 40.0));
        assert_ne!(rig.region_of(ada), start);
        (rig, ada)
    }

    #[test]
    fn it_counts_over_a_border_and_outlasts_a_crash() {
        let (mut rig, ada) = after_a_walk();
        rig.wait(2.0);
        rig.crash();
        assert!((39.0..42.0).contains(&rig.get::<Odometer>(ada).unwrap().metres));
    }

    #[test]
    fn its_player_and_scripts_see_it_and_others_do_not() {
        let (mut rig, ada) = after_a_walk();
        let bob = rig.join("Bob", Vec2::new(22.0, 40.0));
        rig.wait(1.0);
        let metres = rig.get::<Odometer>(ada).unwrap().metres;
        assert_eq!(rig.seen_by::<Odometer>(ada, ada, "odometer").unwrap().metres, metres);
        assert!(rig.seen_by::<Odometer>(bob, ada, "odometer").is_none());
        assert_eq!(rig.emit(ada, "distance", ()), Ok(metres));
    }

    #[test]
    fn its_player_can_reset_it() {
        let (mut rig, ada) = after_a_walk();
        rig.wait(1.0);
        assert!(rig.emit::<f32>(ada, "reset_odometer", ()).unwrap() > 39.0);
        assert_eq!(rig.seen_by::<Odometer>(ada, ada, "odometer").unwrap().metres, 0.0);
    }
}
