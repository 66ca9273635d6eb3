//! Near and zone chat go to gateways, which know who is listening. A whisper is a letter.

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{Letter, Sanction, Settlement, Speech, Whisper, letter::Body};
use marchland_game::check_line;
use marchland_protocol::{ChatChannel, ChatLine, CommandResult, Error, ErrorCode, Say, notice};
use marchland_space::{EntityId, Vec3, wire};

use super::{
    Actor, Character,
    commands::{Outcome, refused},
    notices::Notices,
    session::Session,
    timers::Timers,
};
use crate::{
    border::post,
    entity::{NetId, Parts, traits::Traits},
    movement::Placement,
    output::{audience, public, saving::Saving},
    setting::{Setting, Tick},
};

pub fn say(actor: &mut Actor, command: u64, say: Say) -> Result<Outcome, Error> {
    let (game, text) = (actor.game(), say.text.trim());
    check_line(&say.text).map_err(|rule| Error::new(ErrorCode::InvalidText, rule))?;
    let channel = match ChatChannel::try_from(say.channel) {
        Ok(ChatChannel::Unspecified) => ChatChannel::Near,
        Ok(ChatChannel::Announcement) | Err(_) => {
            return Err(Error::new(ErrorCode::Unsupported, "players have no such channel"));
        }
        Ok(channel) => channel,
    };
    let (now, mute) = (actor.world.resource::<Tick>().millis, actor.part::<Character>().mute.as_ref());
    mute.and_then(|mute| mute.refusal(now, ErrorCode::Muted, "muted")).map_or(Ok(()), Err)?;
    let listener = (channel == ChatChannel::Whisper).then(|| EntityId::try_from(&say.target));
    let listener = listener.transpose().map_err(|_| absent())?;
    if actor.part::<Timers>().0.chatter > (game.chat.burst - 1) as f32 * game.chat.interval {
        return Err(Error::new(ErrorCode::CoolingDown, "too much has been said just now"));
    }
    actor.part_mut::<Timers>().0.chatter += game.chat.interval;

    let name = actor.part::<Character>().name.clone();
    let line = ChatLine { channel: channel.into(), speaker: actor.id().into(), name, text: text.into() };
    let Some(listener) = listener else {
        let position = actor.position();
        speak(actor.world, position, line);
        return Ok(Outcome::Done(CommandResult::default()));
    };
    let (here, whisper) = (
        actor.world.resource::<Setting>().region,
        Whisper { reply_to: actor.reply_to(command), line: Some(line) },
    );
    post::send(actor.world, here, Letter::to_character(listener, Body::Whisper(whisper)));
    Ok(Outcome::Awaiting)
}

/// For what a game has an entity say. Near chat reaches all, so one that is hidden from any stays silent.
pub fn speak_as(world: &mut World, speaker: Entity, text: String) {
    let speaker = world.entity(speaker);
    if !audience::is_restricted(Traits::of(speaker)) {
        let name = public::description(speaker, &world.resource::<Setting>().game).name;
        let line = ChatLine {
            channel: ChatChannel::Near.into(),
            speaker: speaker.part::<NetId>().0.into(),
            name,
            text,
        };
        speak(world, speaker.part::<Placement>().position, line);
    }
}

fn speak(world: &mut World, position: Vec3, line: ChatLine) {
    world.resource_mut::<Saving>().speeches.push(Speech {
        line: Some(line),
        position: wire::vector3(position),
        ..Speech::default()
    });
}

pub fn receive_mute(actor: &mut Actor, mute: Sanction) {
    if actor
        .part::<Character>()
        .mute
        .as_ref()
        .is_none_or(|known| known.issued_at_micros < mute.issued_at_micros)
    {
        actor.part_mut::<Character>().mute = Some(mute);
    }
}

pub fn receive_whisper(actor: &mut Actor, whisper: Whisper) {
    if actor.world.get::<Session>(actor.entity).is_none() {
        return bounce(actor.world, whisper);
    }
    let result = if actor.part::<Notices>().have_room_for_others() {
        actor.notify(notice::Body::Whisper(whisper.line.unwrap_or_default()));
        CommandResult::default()
    } else {
        refused(Error::new(ErrorCode::Busy, "they have much still to read"))
    };
    post::settle(actor.world, whisper.reply_to, result, Settlement::default());
}

/// Answers a whisper that found nobody to hear it.
pub fn bounce(world: &mut World, whisper: Whisper) {
    post::settle(world, whisper.reply_to, refused(absent()), Settlement::default());
}

fn absent() -> Error {
    Error::new(ErrorCode::NoSuchTarget, "no such player is in the world")
}
