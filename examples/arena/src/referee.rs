//! One region keeps the teams and the score. The others write to it, and it writes to the players.

use std::collections::{BTreeMap, BTreeSet};

use marchland::prelude::*;
use serde::{Deserialize, Serialize};

use crate::rules::{Rules, Team};

#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Match {
    teams: BTreeMap<EntityId, Team>,
    online: BTreeSet<EntityId>,
    scoreboard: Scoreboard,
}

/// Each character has a copy, for its player to see.
#[derive(Component, Clone, Default, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scoreboard {
    pub red: u32,
    pub blue: u32,
    /// Of the last round.
    pub winner: Option<Team>,
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Joined(EntityId),
    Left(EntityId),
    Scored(Team),
}

pub fn report(world: &mut World, report: Report) {
    let referee = world.resource::<RegionInfo>().layout.region_at(Vec2::ZERO);
    mail::send(world, referee, &report);
}

pub fn sign_in(world: &mut World, joined: &mut Joined) {
    report(world, Report::Joined(world.entity(joined.entity).net_id()));
}

pub fn sign_out(world: &mut World, left: &mut Left) {
    report(world, Report::Left(world.entity(left.entity).net_id()));
}

pub fn receive_report(world: &mut World, report: Report) {
    let winning_score = world.resource::<Config<Rules>>().winning_score;
    let mut game = world.resource_mut::<Match>();
    match report {
        Report::Joined(player) => {
            let (team, scoreboard) = (game.add(player), game.scoreboard.clone());
            mail::send(world, player, &team);
            mail::send(world, player, &scoreboard);
        }
        Report::Left(player) => _ = game.online.remove(&player),
        Report::Scored(team) => {
            game.scoreboard.add_point(team, winning_score);
            let (players, scoreboard) = (game.online.clone(), game.scoreboard.clone());
            players.into_iter().for_each(|player| mail::send(world, player, &scoreboard));
        }
    }
}

impl Match {
    /// A new player joins the team that has fewer online, and stays in it.
    fn add(&mut self, player: EntityId) -> Team {
        let size = |team: &Team| self.online.iter().filter(|other| self.teams[other] == *team).count();
        let smaller = if size(&Team::Blue) < size(&Team::Red) { Team::Blue } else { Team::Red };
        self.online.insert(player);
        *self.teams.entry(player).or_insert(smaller)
    }
}

impl Scoreboard {
    fn add_point(&mut self, team: Team, winning_score: u32) {
        let score = if team == Team::Red { &mut self.red } else { &mut self.blue };
        *score += 1;
        if *score >= winning_score {
            *self = Self { winner: Some(team), ..Self::default() };
        }
    }
}
