//! Two teams hold capture points for a score. All the rules are one plugin, and none of the RPG's is there.

mod points;
mod referee;
mod rules;
#[cfg(test)]
mod tests;

use marchland::prelude::*;

use crate::{
    points::CapturePoint,
    referee::{Match, Scoreboard},
    rules::{Rules, Team},
};

struct ArenaPlugin;

impl Plugin for ArenaPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.table::<Rules>("arena");

        region.component::<Team>("team").visible_to(Audience::Everyone).ghosted();
        region.component::<Scoreboard>("scoreboard").visible_to(Audience::Owner);
        region.resource::<Match>("match");
        region.region_letter("report", referee::receive_report);
        region.letter("team", |actor, team: Team| actor.insert(team));
        region.letter("scoreboard", |actor, scoreboard: Scoreboard| actor.insert(scoreboard));
        region.listen(referee::sign_in);
        region.listen(referee::sign_out);

        region
            .component::<CapturePoint>("capture_point")
            .saved(Save::EachSecond)
            .visible_to(Audience::Everyone);
        region.listen(points::place_points);
        region.system(Phase::Update, points::contest_points);
        region.system(Phase::Update, points::score_points).run_if(can_save);
    }
}

fn plugins() -> Plugins {
    MinimalPlugins.add(ArenaPlugin)
}

fn main() -> std::process::ExitCode {
    marchland::run(plugins())
}
