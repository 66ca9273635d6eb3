//! Near and zone chat go to gateways, which know who is listening. A whisper is a letter.

use marchland_kernel::{
    audience, dirty, entity,
    game::check_line,
    players::{Notices, Outcome, ReplyTo, refused, settle},
    prelude::*,
    properties,
    proto::Speech,
    protocol::{ChatChannel, ChatLine, CommandResult, Say, notice},
    space::wire,
    value::codec::Packet,
};
use marchland_scripts::{
    ScriptApi,
    scripting::{
        Task,
        api::{Handle, invalid},
    },
};
use serde::{Deserialize, Serialize};

/// Each line adds to this cooldown, and nothing can be said while it is high.
const CHATTER: &str = "chatter";

pub struct ChatPlugin;

impl Plugin for ChatPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.table::<ChatRules>("chat");
        region.protocol_command(say).even_if_unable();
        region
            .letter("whisper", receive_whisper)
            .if_undeliverable(|world, whisper, _| answer(world, &whisper, refused(absent())));
        region.letter("say", |actor, Line(text)| speak_as(actor.world, actor.entity, text));
        region.script_api(|api| {
            api.function(":say", |context, (entity, text): (Handle, String)| {
                check_line(&text).map_err(invalid)?;
                context.order(entity, Task::Broadcast(Packet::of("say", &Line(text.trim().into()))))
            })
        });
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ChatRules {
    /// How far near chat carries.
    near: f32,
    /// How many lines a player may say in a row, and then how long each further one takes.
    burst: u32,
    interval: f32,
}

impl Default for ChatRules {
    fn default() -> Self {
        Self { near: 30.0, burst: 5, interval: 1.0 }
    }
}

impl Table for ChatRules {
    fn check(&self, check: &mut Checker) {
        check.within("near", self.near, 0.0..=1e4);
        check.within("burst", self.burst, 1..=1000);
        check.within("interval", self.interval, 0.0..=3600.0);
    }
}

#[derive(Serialize, Deserialize)]
struct Whisper {
    reply_to: ReplyTo,
    line: ChatLine,
}

/// For an entity to say.
#[derive(Serialize, Deserialize)]
struct Line(String);

fn say(actor: &mut Actor, reply_to: ReplyTo, say: Say) -> Result<Outcome, Error> {
    check_line(&say.text).map_err(|rule| Error::new(ErrorCode::InvalidText, rule))?;
    let channel = match ChatChannel::try_from(say.channel) {
        Ok(ChatChannel::Unspecified) => ChatChannel::Near,
        Ok(ChatChannel::Announcement) | Err(_) => {
            return Err(Error::new(ErrorCode::Unsupported, "players have no such channel"));
        }
        Ok(channel) => channel,
    };
    let (now, mute) = (actor.world.resource::<Tick>().millis, actor.expect::<Character>().mute.as_ref());
    mute.and_then(|mute| mute.refusal(now, ErrorCode::Muted, "muted")).map_or(Ok(()), Err)?;
    // To look a shared record up would bring it here.
    let listener =
        || EntityId::try_from(&say.target).ok().filter(|&id| !entity::is_shared(id)).ok_or_else(absent);
    let listener = (channel == ChatChannel::Whisper).then(listener).transpose()?;
    let (rules, chatter) = (Config::<ChatRules>::of(actor.world), actor.expect::<Cooldowns>().left(CHATTER));
    if chatter > (rules.burst - 1) as f32 * rules.interval {
        return Err(Error::new(ErrorCode::CoolingDown, "too much has been said just now"));
    }
    actor.expect_mut::<Cooldowns>().set(CHATTER, chatter + rules.interval);

    let name = actor.expect::<Name>().0.clone();
    let line =
        ChatLine { channel: channel.into(), speaker: actor.id().into(), name, text: say.text.trim().into() };
    let Some(listener) = listener else {
        return Ok({
            speak(actor.world, actor.entity, line);
            ().into()
        });
    };
    mail::send(actor.world, listener, &Whisper { reply_to, line });
    Ok(Outcome::Awaiting)
}

/// For what a game has an entity say. Near chat reaches all, so one that is hidden from any stays silent.
pub fn speak_as(world: &mut World, speaker: Entity, text: String) {
    let parts = world.entity(speaker);
    if !audience::is_restricted(parts) && world.contains_resource::<Config<ChatRules>>() {
        let name = properties::description(world, parts).name;
        speak(
            world,
            speaker,
            ChatLine { channel: ChatChannel::Near.into(), speaker: parts.net_id().into(), name, text },
        );
    }
}

fn speak(world: &mut World, speaker: Entity, line: ChatLine) {
    let radius = (line.channel() == ChatChannel::Near).then(|| world.resource::<Config<ChatRules>>().near);
    let position = wire::vector3(world.entity(speaker).position());
    dirty::broadcast(world, Speech { line: Some(line), position, radius, ..Speech::default() });
}

fn receive_whisper(actor: &mut Actor, whisper: Whisper) {
    let result = match actor.get::<Session>().and(actor.get::<Notices>()).map(Notices::have_room_for_others) {
        None => refused(absent()),
        Some(false) => refused(Error::new(ErrorCode::Busy, "they have much still to read")),
        Some(true) => {
            actor.notify(notice::Body::Whisper(whisper.line.clone()));
            CommandResult::default()
        }
    };
    answer(actor.world, &whisper, result);
}

fn answer(world: &mut World, whisper: &Whisper, result: CommandResult) {
    settle(world, whisper.reply_to, result, Default::default());
}

fn absent() -> Error {
    Error::new(ErrorCode::NoSuchTarget, "no such player is in the world")
}
