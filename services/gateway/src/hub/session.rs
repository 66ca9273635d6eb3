//! One connection's way from connected, through loading, to ready.

use std::{sync::Arc, time::Duration};

use marchland_clock::Time;
use marchland_cluster_proto::Logout;
use marchland_durability::{Admission, Credentials, Presence};
use marchland_game::COMMAND_WINDOW;
use marchland_protocol::{
    ClientMessage, CommandResult, Error, ErrorCode, Pong, Rules, ServerMessage, Update, Welcome, notice,
};
use marchland_replication::{Eye, Row};
use marchland_space::{EntityId, RegionId, Vec3Swizzles, ZoneId, wire};
use prost::Message;

use super::{
    Effect, Errand, Shared, downlink::Downlink, guests::Tokens, inspector::Inspector, reports::Reports,
    traces::Traces, uplink::Uplink,
};
use crate::{connection::SessionId, meters, outlet::Outlet};

/// From connecting to being welcomed.
const LOGIN_TIMEOUT: Duration = Duration::from_secs(15);
/// From connecting, or from entering a zone, to having the whole view.
/// It runs out if no zone node has room for a region in view.
const LOADING_TIMEOUT: Duration = Duration::from_secs(60);
/// How often the store is asked where a character is, while no watched region shows it.
const LOCATE_INTERVAL: Duration = Duration::from_millis(500);
/// How often the regions in view are worked out. The view's margin covers the distance walked meanwhile.
const SURVEY_INTERVAL: Duration = Duration::from_millis(500);

pub struct Session {
    id: SessionId,
    outlet: Outlet,
    opened_at: Time,
    /// From the hello until they go out in the welcome.
    tokens: Option<Tokens>,
    login: Option<Login>,
    /// From the welcome on.
    play: Option<Play>,
    inspector: Option<Inspector>,
    traces: Traces,
}

struct Login {
    account: String,
    character: EntityId,
    generation: u64,
    /// Where the character was last known to be.
    region: RegionId,
    /// When it was last seen or looked for. `None` while the store is being asked.
    located_at: Option<Time>,
    /// Before the welcome, "offline" only means that the login is still on its way.
    asked_after_welcome: bool,
}

struct Play {
    uplink: Uplink,
    reports: Reports,
    downlink: Downlink,
    eye: Eye,
    surveyed_at: Time,
    /// The last that the client was told of. The zone is with the version of its ground.
    zone: (ZoneId, u32),
    rules: Arc<Rules>,
    /// `None` once the client has the whole view of that zone.
    loading_since: Option<Time>,
}

impl Session {
    pub fn new(id: SessionId, outlet: Outlet, now: Time) -> Self {
        Self {
            id,
            outlet,
            opened_at: now,
            tokens: None,
            login: None,
            play: None,
            inspector: None,
            traces: Traces::default(),
        }
    }

    pub fn is_slow(&self) -> bool {
        self.play.as_ref().is_some_and(|play| play.downlink.is_stalled())
    }

    /// An index into `SESSION_STATES`.
    pub fn state(&self) -> usize {
        usize::from(self.login.is_some())
            + usize::from(self.play.as_ref().is_some_and(|play| play.loading_since.is_none()))
    }

    pub fn receive(
        &mut self,
        now: Time,
        mut message: ClientMessage,
        shared: &mut Shared,
    ) -> Result<(), Error> {
        if let Some(hello) = message.hello.take() {
            if self.tokens.is_some() || self.login.is_some() {
                return Err(Error::new(ErrorCode::OutOfOrder, "a connection says hello once"));
            }
            let (applicant, tokens) = shared.guests.identify(hello, &shared.game)?;
            self.tokens = Some(tokens);
            let trace = self.traces.begin_login(matches!(applicant.credentials, Credentials::Resume));
            shared.effects.push(Effect::Errand(Errand::LogIn(self.id, applicant, trace)));
        }
        if let Some(ping) = message.ping.take().filter(|_| !self.outlet.is_full()) {
            let pong = Some(Pong { echo: ping.echo, time_micros: now.micros() });
            self.outlet.send(ServerMessage { pong, ..ServerMessage::default() }.encode_to_vec().into());
        }
        if let Some(wanted) = message.inspect.take() {
            self.inspector = wanted.then(Inspector::default);
        }
        if let Some((play, login)) = self.play.as_mut().zip(self.login.as_ref()) {
            message
                .reports
                .drain(..)
                .try_for_each(|it| play.reports.receive(login.character, it, &shared.table))?;
        }
        match &mut self.play {
            Some(play) => play.uplink.receive(now, message, |command| {
                let character = self.login.as_ref().and_then(|login| shared.table.row(login.character));
                self.traces.begin_command(command, character)
            }),
            None if message == ClientMessage::default() => Ok(()),
            None => Err(Error::new(ErrorCode::OutOfOrder, "say hello and wait for the welcome first")),
        }
    }

    pub fn admit(&mut self, now: Time, account: String, admission: &Admission) {
        let &Admission { character, generation, region, .. } = admission;
        self.login = Some(Login {
            account,
            character,
            generation,
            region,
            located_at: Some(now),
            asked_after_welcome: false,
        });
    }

    /// `presence` is `None` if the store did not answer.
    pub fn relocate(&mut self, now: Time, presence: Option<Presence>) -> Result<(), Error> {
        let Some(login) = &mut self.login else { return Ok(()) };
        login.located_at = Some(now);
        match presence {
            Some(presence) if presence.generation > login.generation => return Err(replaced()),
            Some(presence) if presence.offline && login.asked_after_welcome => {
                return Err(Error::new(
                    ErrorCode::Stale,
                    "the client was silent for too long, and its character left",
                ));
            }
            Some(presence) => login.region = presence.region,
            None => {}
        }
        Ok(())
    }

    /// Before a tick: hands over the player's inputs, and says which regions it needs.
    pub fn report(&mut self, now: Time, shared: &mut Shared) {
        let Some(login) = &mut self.login else { return };
        let row = shared.table.row(login.character);
        login.region = row.and_then(|row| row.region()).unwrap_or(login.region);
        if row.is_none() && login.located_at.take_if(|at| now - *at >= LOCATE_INTERVAL).is_some() {
            login.asked_after_welcome = self.play.is_some();
            shared.effects.push(Effect::Errand(Errand::Locate(
                self.id,
                login.account.clone(),
                login.character,
            )));
        }

        let Some(play) = &mut self.play else { return shared.watchlist.want(now, login.region, None) };
        shared.watchlist.want(
            now,
            login.region,
            play.uplink.outstanding(now, login.character, login.generation),
        );
        play.reports.pass_on(now, login.character, &shared.table, &mut shared.watchlist);
        // Followed from region to region, since a beacon takes a moment longer than its entity.
        let followed = shared
            .table
            .rows_concerning(login.character)
            .filter(|row| row.is_always_seen_by(login.character));
        let beacons = row.and_then(|row| row.provisional.as_ref()).into_iter().flat_map(|it| &it.beacons);
        for region in followed.filter_map(Row::region).chain(beacons.flat_map(|region| region.parse())) {
            if region.zone == play.eye.layout.zone {
                shared.watchlist.want(now, region, None);
            }
        }
        if now - play.surveyed_at >= SURVEY_INTERVAL {
            play.surveyed_at = now;
            play.regions_in_view(shared).for_each(|region| shared.watchlist.want(now, region, None));
        }
    }

    /// After a tick: sends the client its message, and returns its size.
    pub fn flush(&mut self, now: Time, tick: u64, shared: &mut Shared) -> Result<usize, Error> {
        let row = self.login.as_ref().and_then(|login| shared.table.row(login.character));
        match row.and_then(|row| row.provisional.as_ref()).zip(self.login.as_ref()) {
            Some((latest, login)) if latest.generation > login.generation => return Err(replaced()),
            Some((latest, login)) if latest.generation == login.generation && latest.kicked.is_some() => {
                return Err(Error::new(ErrorCode::Kicked, latest.kicked.clone().unwrap_or_default()));
            }
            _ => {}
        }
        self.follow_character(now, shared);
        self.check_deadlines(now)?;
        let (Some(login), Some(play)) = (&self.login, &mut self.play) else {
            return Ok(0);
        };
        if !play.downlink.keeps_up(now, &self.outlet)? {
            return Ok(0);
        }

        let row = shared.table.row(login.character);
        // Before the client hears of it, or its next commands could find the window still full.
        if let Some((provisional, durable)) =
            row.and_then(|row| row.provisional.as_ref().zip(row.durable.as_ref()))
        {
            play.uplink.acknowledge(provisional.own.map_or(0, |own| own.input_ack), durable.command_mark);
        }
        let mut update = play.downlink.compose(
            login.character,
            &play.eye,
            (&shared.table, &mut shared.grid),
            &mut shared.writer,
        );
        (update.tick, update.time_micros) = (tick, now.micros());
        update.chat = shared.chatter.lines_at(&play.eye, shared.game.chat.near);
        update.script_events = shared.chatter.events_at(&play.eye);
        if !Arc::ptr_eq(&play.rules, &shared.rules) {
            (update.rules, play.rules) = (Some(Rules::clone(&shared.rules)), Arc::clone(&shared.rules));
        }
        if let Some(inspector) = &mut self.inspector {
            update.inspection = inspector.news(&shared.table, tick, &play.eye, shared.game.view.distance);
        }
        if std::mem::replace(&mut play.zone, (play.eye.layout.zone, shared.grid.ground_version()))
            != play.zone
        {
            (update.zone, play.loading_since) = (Some(shared.game.describe_zone(play.eye.layout)), Some(now));
        } else if play.loading_since.is_some() && play.downlink.viewer.has_whole_view() {
            update.ready = play.regions_in_view(shared).all(|region| shared.table.is_live(region, tick));
            play.loading_since.take_if(|_| update.ready).inspect(|_| play.uplink.note_ready());
        }
        results_in(&update).for_each(meters::count_result);
        let _replies = Vec::from_iter(results_in(&update).filter_map(|result| self.traces.reply(result)));
        let message = shared.writer.finish(update);
        let bytes = message.len();
        self.outlet.send(message);
        Ok(bytes)
    }

    /// With no `reason`, the client has gone already.
    pub fn close(self, reason: Option<Error>, linger: bool, shared: &mut Shared) {
        self.traces.abandon(reason.as_ref());
        if let Some(Login { character, generation, region, .. }) = self.login {
            shared.effects.push(Effect::Errand(Errand::LogOut(
                character,
                region,
                Logout { generation, linger },
            )));
        }
        if let Some(play) = self.play {
            play.downlink.viewer.close(&mut shared.grid);
        }
        if let Some(reason) = reason {
            self.outlet.close(reason);
        }
    }

    /// Moves the eye with the character, and welcomes the client once its login has been saved.
    fn follow_character(&mut self, now: Time, shared: &Shared) {
        let Some((login, row)) =
            self.login.as_ref().and_then(|login| Some((login, shared.table.row(login.character)?)))
        else {
            return;
        };
        let Some(layout) = shared.grid.layout(row.zone) else { return };
        let eye = Eye { layout, point: wire::position(&row.pose).xz() };
        if let Some(play) = &mut self.play {
            let before = std::mem::replace(&mut play.eye, eye);
            if before.layout.zone != layout.zone || before.point.distance(eye.point) > layout.chunk_size {
                // After a leap, the regions in view are needed at once.
                play.surveyed_at = Time::default();
            }
        } else if let Some(durable) =
            row.durable.as_ref().filter(|durable| durable.generation == login.generation)
        {
            let Tokens { token, resume_token } = self.tokens.take().unwrap_or_default();
            let Rules { view_distance, movement, catalogue } = Rules::clone(&shared.rules);
            let welcome = Some(Welcome {
                character: login.character.into(),
                token,
                resume_token,
                time_micros: now.micros(),
                command_mark: durable.command_mark,
                zone: Some(shared.game.describe_zone(layout)),
                tick_rate: shared.game.tick_rate,
                command_window: COMMAND_WINDOW as u32,
                view_distance,
                movement,
                catalogue,
            });
            self.outlet.send(ServerMessage { welcome, ..ServerMessage::default() }.encode_to_vec().into());
            self.traces.end_login(row);
            let uplink = Uplink::new(durable.command_mark, shared.game.tick_rate);
            self.play = Some(Play {
                uplink,
                downlink: Downlink::default(),
                reports: Reports::default(),
                zone: (layout.zone, shared.grid.ground_version()),
                rules: Arc::clone(&shared.rules),
                loading_since: Some(self.opened_at),
                eye,
                surveyed_at: Time::default(),
            });
        }
    }

    fn check_deadlines(&self, now: Time) -> Result<(), Error> {
        let age = now - self.opened_at;
        let (code, cause) = match (&self.play, &self.tokens) {
            (None, None) if age >= LOGIN_TIMEOUT => {
                (ErrorCode::Stale, "the client did not say hello in time")
            }
            (None, _) if age >= LOGIN_TIMEOUT => {
                (ErrorCode::Unavailable, "no zone node has loaded the character")
            }
            (Some(play), _) if play.loading_since.is_some_and(|since| now - since >= LOADING_TIMEOUT) => {
                (ErrorCode::Unavailable, "no zone node has loaded a region in view")
            }
            _ => return Ok(()),
        };
        Err(Error::new(code, cause))
    }
}

impl Play {
    fn regions_in_view(&self, shared: &Shared) -> impl Iterator<Item = RegionId> + use<> {
        self.eye.layout.regions_in(self.eye.range(shared.game.view.distance))
    }
}

fn results_in(update: &Update) -> impl Iterator<Item = &CommandResult> {
    update.notices.iter().filter_map(|notice| match &notice.body {
        Some(notice::Body::Result(result)) => Some(result),
        _ => None,
    })
}

pub fn replaced() -> Error {
    Error::new(ErrorCode::Replaced, "the character has logged in somewhere else")
}
