use marchland::{prelude::*, testing::Rig};

use crate::{
    plugins,
    points::CapturePoint,
    referee::Scoreboard,
    rules::Team::{self, Blue, Red},
};

const WEST: Vec2 = Vec2::new(-40.0, 10.0);
/// Both are on the middle point, and in other regions than it and each other.
const NORTH_OF_MIDDLE: Vec2 = Vec2::new(2.0, -5.0);
const WEST_OF_MIDDLE: Vec2 = Vec2::new(-5.0, 2.0);

/// Ada is red, and Bo is blue.
fn kick_off() -> (Rig, EntityId, EntityId) {
    let mut rig = Rig::load(plugins(), concat!(env!("CARGO_MANIFEST_DIR"), "/game"));
    let (ada, bo) = (rig.join("Ada", Vec2::new(-20.0, 20.0)), rig.join("Bo", Vec2::new(20.0, -20.0)));
    (rig, ada, bo)
}

fn holder(rig: &Rig, name: &str) -> Option<Team> {
    rig.all::<CapturePoint>().into_iter().find(|(_, point)| point.name == name)?.1.holder
}

fn scoreboard(rig: &Rig, player: EntityId) -> Scoreboard {
    rig.seen_by(player, player, "scoreboard").unwrap_or_default()
}

#[test]
fn players_join_the_smaller_team_and_stay_in_it() {
    let (mut rig, ada, bo) = kick_off();
    assert_eq!([ada, bo].map(|player| rig.seen_by(ada, player, "team")), [Some(Red), Some(Blue)]);
    rig.leave(bo);
    let cy = rig.join("Cy", Vec2::new(20.0, 20.0));
    rig.rejoin(bo);
    assert_eq!([cy, bo].map(|player| rig.get(player)), [Some(&Blue); 2]);
}

#[test]
fn a_hovercraft_drifts_on_over_a_border_when_it_is_no_longer_steered() {
    let (mut rig, ada, _) = kick_off();
    let region = rig.region_of(ada);
    rig.walk_to(ada, Vec2::new(2.0, 20.0));
    rig.wait(2.0);
    let position = rig.get::<Placement>(ada).unwrap().position;
    assert!(position.x > 5.0 && rig.region_of(ada) != region, "{position}");
}

#[test]
fn a_point_is_taken_and_contested_from_beyond_its_border() {
    let (mut rig, ada, bo) = kick_off();
    rig.walk_to(ada, WEST_OF_MIDDLE);
    rig.wait_until(|rig| holder(rig, "middle") == Some(Red));
    rig.walk_to(bo, NORTH_OF_MIDDLE);
    let (middle, _) =
        rig.all::<CapturePoint>().into_iter().find(|(_, point)| point.name == "middle").unwrap();
    assert!([ada, bo].iter().all(|&player| rig.region_of(player) != rig.region_of(middle)));

    rig.wait(6.0);
    assert_eq!(holder(&rig, "middle"), Some(Red));
    rig.leave(ada);
    rig.wait_until(|rig| holder(rig, "middle") == Some(Blue));
}

#[test]
fn the_score_reaches_every_player_and_outlasts_a_crash() {
    let (mut rig, ada, bo) = kick_off();
    rig.walk_to(ada, WEST);
    rig.wait_until(|rig| scoreboard(rig, bo).red == 5);
    rig.crash();
    assert_eq!((holder(&rig, "west"), rig.all::<CapturePoint>().len()), (Some(Red), 3));
    rig.wait(3.0);
    assert_eq!([ada, bo].map(|player| scoreboard(&rig, player).red), [8; 2]);
}

#[test]
fn a_round_ends_at_the_winning_score() {
    let game = "tick_rate = 30\narena = { winning_score = 3, capture_time = 1, points.only.at = [9, 9] }";
    let mut rig = Rig::new(plugins(), &[("game.toml", game)]);
    let ada = rig.join("Ada", Vec2::new(9.0, 9.0));
    rig.wait_until(|rig| scoreboard(rig, ada).winner.is_some());
    assert_eq!(scoreboard(&rig, ada), Scoreboard { red: 0, blue: 0, winner: Some(Red) });
}
