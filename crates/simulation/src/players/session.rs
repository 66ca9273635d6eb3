//! Logging in and out, and going stale.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{
    CharacterRecord, EntityRecord, Login, Logout, Newcomer, SessionRecord, entity_record::Role,
};
use marchland_protocol::{Error, TradeOutcome};
use marchland_scripting::{Field, Moment, PLAYER_PREFIX};
use marchland_space::{Motion, Vec2, wire};

use super::{Actor, Character, Inputs, chat};
use crate::{
    entity::{
        self, Departure, Departures, NetId,
        traits::{self, Traits},
    },
    items::{self, trades},
    land::Terrain,
    scripts::{dossiers, index, rules},
    setting::{Setting, Tick},
};

/// Long enough for its gateway to hear why.
const KICK_SECONDS: f32 = 1.0;
/// A gateway speaks for each connection every second. After this long with no word it has died, and `linger` begins.
const UNATTENDED_SECONDS: f32 = 4.0;

/// A character without one is in the World only to receive its mail.
#[derive(Component)]
pub struct Session(pub SessionRecord);

impl Session {
    /// As scripts name it.
    pub fn state(&self) -> &'static str {
        match self.0 {
            SessionRecord { closed: true, .. } => "away",
            SessionRecord { ready: true, .. } => "ready",
            _ => "loading",
        }
    }
}

pub fn create_character(world: &mut World, newcomer: Newcomer) {
    let game = Arc::clone(&world.resource::<Setting>().game);
    let position =
        world.resource::<Terrain>().free_spot(Vec2::new(newcomer.x, newcomer.z), game.movement.radius);
    let record = EntityRecord {
        id: newcomer.character,
        position: wire::vector3(position),
        motion: Some(Motion { grounded: true, ..Motion::default() }.into()),
        health: game.players.health.max,
        role: Some(Role::Character(Box::new(CharacterRecord {
            name: newcomer.name,
            class: newcomer.class,
            account: newcomer.account,
            mana: game.players.mana.max,
            energy: game.players.energy.max,
            ..CharacterRecord::default()
        }))),
        ..EntityRecord::default()
    };
    if let Some(entity) = entity::spawn(world, record) {
        let mut actor = Actor { world, entity };
        items::grant_starting_items(&mut actor);
        log_in(&mut actor, Login { generation: newcomer.generation, resumed: false, mute: newcomer.mute });
    }
}

pub fn log_in(actor: &mut Actor, login: Login) {
    login.mute.into_iter().for_each(|mute| chat::receive_mute(actor, mute));
    if login.generation <= actor.part::<Character>().generation {
        return;
    }
    actor.part_mut::<Character>().generation = login.generation;
    if let Some(reason) = actor.part_mut::<Character>().kicked.take().filter(|_| login.resumed) {
        // Its player may not have heard. The session is only there to tell it.
        let told = Session(SessionRecord { turned_away: true, ..SessionRecord::default() });
        actor.world.entity_mut(actor.entity).insert_if_new(told);
        return kick(actor, reason);
    }
    let time_left = actor.game().players.stale_timeout;
    if let Some(mut session) = actor.world.get_mut::<Session>(actor.entity).filter(|_| login.resumed) {
        if session.0.kicked.is_none() {
            (session.0.time_left, session.0.closed, session.0.unattended) = (time_left, false, 0.0);
        }
        return dossiers::refile(actor.world, actor.entity);
    }
    end(actor.world, actor.entity);
    let credited_at_millis = actor.world.resource::<Tick>().millis;
    let session = Session(SessionRecord {
        number: login.generation,
        credited_at_millis,
        time_left,
        ..SessionRecord::default()
    });
    actor.world.entity_mut(actor.entity).insert(session);
    note_presence(actor.world, actor.entity);
    rules::mark(actor, Moment::Joined);
}

/// Its player has left, and takes its own values with it. Does nothing if it has none.
pub fn end(world: &mut World, entity: Entity) {
    if world.entity_mut(entity).take::<Session>().is_none_or(|session| session.0.turned_away) {
        return;
    }
    trades::call_off(&mut Actor { world, entity }, TradeOutcome::Disconnected);
    note_presence(world, entity);
    rules::mark(&mut Actor { world, entity }, Moment::Left);
    let is_the_players = |field: &&Field| match field {
        Field::Value(name) => name.starts_with(PLAYER_PREFIX),
        other => **other == Field::Authority,
    };
    for field in Vec::from_iter(Traits::of(world.entity(entity)).0.keys().filter(is_the_players).cloned()) {
        traits::set(world, entity, field, None);
    }
}

fn note_presence(world: &mut World, entity: Entity) {
    dossiers::refile(world, entity);
    index::review(world, entity);
}

/// It holds against every resume, also if the connection is down just now.
pub fn kick(actor: &mut Actor, reason: Error) {
    actor.part_mut::<Character>().kicked = Some(reason.clone());
    if let Some(mut session) = actor.world.get_mut::<Session>(actor.entity) {
        (session.0.kicked, session.0.closed, session.0.time_left) = (Some(reason), true, KICK_SECONDS);
        dossiers::refile(actor.world, actor.entity);
    }
}

pub fn greet_ready_players(world: &mut World) {
    let is_news = |entity| world.get::<Session>(entity).is_some_and(|session| !session.0.ready);
    let ready =
        world.resource::<Inputs>().accepted.iter().filter(|(entity, sent)| sent.ready && is_news(*entity));
    for entity in Vec::from_iter(ready.map(|&(entity, _)| entity)) {
        // Two batches may have said so.
        if world
            .get_mut::<Session>(entity)
            .is_some_and(|mut session| !std::mem::replace(&mut session.0.ready, true))
        {
            dossiers::refile(world, entity);
            let mut actor = Actor { world, entity };
            actor.part_mut::<Character>().set_changed();
            rules::mark(&mut actor, Moment::Ready);
        }
    }
}

/// An old connection that closes after a new login changes nothing.
pub fn log_out(actor: &mut Actor, logout: Logout) {
    if logout.generation < actor.part::<Character>().generation {
        return;
    }
    // The letter is used up by the next commit, and this change puts its effect in that commit too.
    let mut character = actor.part_mut::<Character>();
    (character.generation, character.deleted) = (logout.generation, character.deleted || logout.delete);
    let linger = if logout.linger { actor.game().players.linger } else { 0.0 };
    if let Some(mut session) = actor.world.get_mut::<Session>(actor.entity) {
        (session.0.closed, session.0.time_left) = (true, linger.min(session.0.time_left));
    }
    dossiers::refile(actor.world, actor.entity);
}

pub fn refresh_sessions(inputs: Res<Inputs>, setting: Res<Setting>, mut sessions: Query<&mut Session>) {
    for (entity, sent) in &inputs.accepted {
        if let Ok(mut session) = sessions.get_mut(*entity)
            && !session.0.closed
        {
            (session.0.unattended, session.0.round_trip_micros) = (0.0, sent.round_trip_micros);
            if !sent.silent {
                session.0.time_left = setting.game.players.stale_timeout;
            }
        }
    }
}

pub fn retire_absent_characters(
    (tick, setting): (Res<Tick>, Res<Setting>),
    mut departures: ResMut<Departures>,
    mut characters: Query<(&NetId, Option<&mut Session>), With<Character>>,
) {
    let has_lapsed = |Session(session): &mut Session| {
        session.unattended = if tick.bus_away { 0.0 } else { session.unattended + tick.seconds };
        tick.count_down(&mut session.time_left)
            || session.unattended > UNATTENDED_SECONDS + setting.game.players.linger
    };
    for (id, session) in &mut characters {
        if session.is_none_or(|mut session| has_lapsed(&mut session)) {
            departures.0.entry(id.0).or_insert(Departure::Offline);
        }
    }
}
