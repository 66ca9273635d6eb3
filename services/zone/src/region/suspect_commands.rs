//! Finds out whether a command is what crashes or hangs a region. Its gateway would send it again for ever.
//!
//! The commands of a tick that has not ended are let in again one at a time, with no others beside them.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem::take,
    time::Duration,
};

use bytes::Bytes;
use marchland_clock::Time;
use marchland_cluster_proto::{PlayerInput, TracedCommand, names};
use marchland_protocol::{Error, ErrorCode};

/// For this long, the player's other commands of that kind are refused too, or it could send the next at once.
const BAR: Duration = Duration::from_secs(60);

/// A character, and the number and the kind of its command.
type Suspect = (Bytes, u64, &'static str);

#[derive(Default)]
pub struct SuspectCommands {
    /// Of the tick that is running.
    running: Vec<Suspect>,
    in_play: Option<Suspect>,
    doubtful: BTreeSet<Suspect>,
    /// By character and kind, until when.
    barred: BTreeMap<(Bytes, &'static str), Time>,
}

impl SuspectCommands {
    /// Holds back what must wait, and marks what is refused. Nothing in doubt is let in unless `is_calm`.
    pub fn screen(&mut self, players: &mut [PlayerInput], now: Time, is_calm: bool) {
        self.barred.retain(|_, until| now < *until);
        self.in_play = all_of(players).find(|it| is_calm && self.doubtful.contains(it));
        for PlayerInput { character, commands, .. } in &mut *players {
            let place = commands
                .iter()
                .position(|it| suspect(character, it).is_some_and(|it| self.doubtful.contains(&it)));
            commands.truncate(match (&self.in_play, place) {
                (Some(in_play), Some(place))
                    if suspect(character, &commands[place]).as_ref() == Some(in_play) =>
                {
                    place + 1
                }
                (Some(_), _) => 0,
                (None, place) => place.unwrap_or(usize::MAX),
            });
            for traced in commands {
                if suspect(character, traced)
                    .is_some_and(|(character, _, kind)| self.barred.contains_key(&(character, kind)))
                {
                    let refusal = Error::new(
                        ErrorCode::ScriptFailed,
                        "such a command has just brought the region down",
                    );
                    traced.refusal = Some(Box::new(refusal));
                }
            }
        }
        self.running = all_of(players).collect();
    }

    pub fn note_tick_ended(&mut self) {
        self.running.clear();
        self.in_play.take().inspect(|acquitted| _ = self.doubtful.remove(acquitted));
    }

    pub fn note_crash(&mut self, now: Time) {
        let running = take(&mut self.running);
        let Some(convicted) = self.in_play.take() else {
            return self.doubtful = running.into_iter().collect();
        };
        tracing::error!(command = convicted.2, "a command brings its region down, and is refused");
        metrics::counter!("marchland_commands_barred_total").increment(1);
        self.doubtful.remove(&convicted);
        self.barred.insert((convicted.0, convicted.2), now + BAR);
    }
}

fn all_of(players: &[PlayerInput]) -> impl Iterator<Item = Suspect> {
    players
        .iter()
        .flat_map(|player| player.commands.iter().filter_map(|traced| suspect(&player.character, traced)))
}

/// `None` if it is refused already.
fn suspect(character: &Bytes, traced: &TracedCommand) -> Option<Suspect> {
    let command = traced.command.as_ref().filter(|_| traced.refusal.is_none())?;
    Some((character.clone(), command.number, names::command(command)))
}
