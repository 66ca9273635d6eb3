//! The ways of moving other than walking.

use super::*;

/// A lake to the east, which is 1 m deep after 3 m and 6 m at most.
fn lakeside(rate: u32, locomotion: Locomotion) -> Yard {
    let mut yard = Yard::shaped(rate, |offset| (-offset.x / 2.0).clamp(-6.5, 0.0));
    (yard.chunk.water_level, yard.rules.locomotion) = (Some(-0.5), locomotion.into());
    yard
}

#[test]
fn a_walker_swims_dives_drifts_up_and_wades_out() {
    for rate in RATES {
        let mut yard = lakeside(rate, Locomotion::Unspecified);
        let afloat = yard.offset_after(Intent::walk(EAST), 4.0);
        assert_near(afloat.y, -0.5 - 0.6 * 1.8);
        assert_near(yard.offset_after(Intent::walk(EAST), 1.0).x - afloat.x, 3.0);
        assert!(yard.mover.motion.afloat && yard.mover.motion.is_at_rest());
        assert_near(yard.offset_after(Intent::default().rising(-1.0), 3.0).y, -6.5);
        assert_near(yard.offset_after(Intent::default(), 6.0).y, afloat.y);
        assert_near(peak(yard.hold(Intent::default().jumping(), 0.6)), afloat.y + 1.6);
        assert_near(yard.offset_after(Intent::walk(-EAST), 8.0).y, 0.0);
        assert!(yard.mover.motion.grounded && !yard.mover.motion.afloat);
    }
}

#[test]
fn one_who_cannot_swim_walks_on_the_bottom() {
    let mut yard = lakeside(10, Locomotion::Unspecified);
    yard.rules.swim_multiplier = 0.0;
    assert!(yard.offset_after(Intent::walk(EAST), 4.0).abs_diff_eq(Vec3::new(20.0, -6.5, 0.0), 0.01));
}

#[test]
fn a_boat_and_a_fish_stay_in_the_water_and_can_turn_back_from_the_shore() {
    for (locomotion, draught) in [(Locomotion::Boat, 0.36), (Locomotion::Swim, 1.08)] {
        for rate in RATES {
            let mut yard = lakeside(rate, locomotion);
            assert_eq!(yard.offset_after(Intent::walk(EAST), 1.0), Vec3::ZERO);
            yard.mover.position.x += 15.0;
            let trail = yard.hold(Intent::walk(Vec2::new(-1.0, 0.2)).rising(1.0).jumping(), 8.0);
            let shore = *trail.last().unwrap();
            assert!(
                (shore.x - 2.0 * (0.5 + draught)).abs() < 0.6 && (shore.y + 0.5 + draught).abs() < 0.3,
                "{shore}"
            );
            assert!(yard.offset_after(Intent::walk(EAST), 4.0).x > 10.0);
        }
    }
}

#[test]
fn a_flyer_hovers_gains_no_speed_by_climbing_and_is_stopped_by_roof_and_ground() {
    for mut yard in Yard::all_with(&[block([0.0, 12.0, 0.0], [50.0, 1.0, 50.0], 0.0)]) {
        yard.rules.locomotion = Locomotion::Fly.into();
        let trail = yard.hold(Intent::walk(EAST).rising(1.0), 2.0);
        assert!(trail.last().unwrap().length() <= 10.0);
        let hover = yard.offset_after(Intent::default(), 1.0);
        assert!(
            yard.mover.motion.is_at_rest()
                && hover.y > 6.0
                && yard.offset_after(Intent::default(), 1.0) == hover
        );
        assert_near(yard.offset_after(Intent::default().rising(1.0), 3.0).y, 10.2);
        assert_near(yard.offset_after(Intent::default().rising(-1.0), 3.0).y, 0.0);
    }
}

#[test]
fn a_vehicle_gathers_speed_coasts_turns_by_degrees_and_loses_its_speed_to_a_wall() {
    for mut yard in Yard::all_with(&[block([0.0, 0.0, 20.0], [50.0, 3.0, 1.0], 0.0)]) {
        yard.rules.locomotion = Locomotion::Vehicle.into();
        assert_near(yard.offset_after(Intent::walk(Vec2::Y), 1.0).z, 3.75);
        assert_near(yard.offset_after(Intent::default(), 1.0).z, 5.0);
        assert!(yard.mover.motion.is_at_rest());
        assert_near(yard.offset_after(Intent::walk(Vec2::Y), 4.0).z, 19.1);
        assert_near(yard.mover.motion.momentum.length(), 0.0);
        yard.hold(Intent::walk(EAST), 0.5);
        assert_near(yard.mover.yaw, 1.0);
    }
}

#[test]
fn a_knock_back_goes_as_far_at_every_rate() {
    for rate in RATES {
        let mut yard = Yard::flat(rate);
        yard.mover.motion.momentum = EAST * 10.0;
        assert_near(yard.offset_after(Intent::default(), 2.0).x, 5.0);
    }
}
