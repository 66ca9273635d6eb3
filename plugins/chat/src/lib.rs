//! Near, zone and group chat go to gateways, which know who is listening. A whisper is a letter.

mod groups;
mod lookup;

use marchland_kernel::{
    audience, dirty, entity,
    game::check_line,
    players::{Notices, Outcome, ReplyTo, refused, settle},
    prelude::*,
    properties,
    proto::Speech,
    protocol::{ChatChannel, ChatLine, CommandResult, Say, SayInGroup, notice},
    space::wire,
    value::{Value, codec::Packet},
};
use marchland_scripts::{
    ScriptApi, ask,
    scripting::{
        Task,
        api::{Handle, invalid},
    },
};
use serde::{Deserialize, Serialize};

/// Each line adds to this cooldown, and nothing can be said while it is high.
const CHATTER: &str = "chatter";

/// With a dot, so that no script can send it as an action.
const HOOK: &str = "chat.line";
/// The channels that every game has, as scripts name them.
const BUILT_IN: [(ChatChannel, &str); 3] =
    [(ChatChannel::Near, "near"), (ChatChannel::Zone, "zone"), (ChatChannel::Whisper, "whisper")];

pub struct ChatPlugin;

impl Plugin for ChatPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.table::<ChatRules>("chat");
        region.protocol_command(say).even_if_unable();
        region.protocol_command(say_in_group).even_if_unable();
        groups::install(region);
        lookup::install(region);
        region
            .letter("whisper", receive_whisper)
            .if_undeliverable(|world, whisper, _| answer(world, &whisper, refused(absent())));
        region.letter("say", |actor, Line(text)| speak_as(actor.world, actor.entity, text));
        region.script_api(|api| {
            api.declaring("Chat.onLine", |declared, handler| {
                declared.add_hook(HOOK, handler, "Chat.onLine".into());
                Ok(())
            })?;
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
    let channel = if say.channel == 0 { ChatChannel::Near.into() } else { say.channel };
    let known = BUILT_IN.into_iter().find(|&(known, _)| i32::from(known) == channel);
    let (channel, name) =
        known.ok_or_else(|| Error::new(ErrorCode::Unsupported, "players have no such channel"))?;
    // To look a shared record up would bring it here.
    let listener =
        || EntityId::try_from(&say.target).ok().filter(|&id| !entity::is_shared(id)).ok_or_else(absent);
    let listener = (channel == ChatChannel::Whisper).then(listener).transpose()?;
    let line = compose(actor, &say.text, name, ("to", listener.map(Value::Entity)))?;
    let line = ChatLine { channel: channel.into(), ..line };
    let Some(listener) = listener else {
        speak(actor.world, actor.entity, line);
        return Ok(().into());
    };
    mail::send(actor.world, listener, &Whisper { reply_to, line });
    Ok(Outcome::Awaiting)
}

fn say_in_group(
    actor: &mut Actor,
    _: ReplyTo,
    SayInGroup { group: channel, text }: SayInGroup,
) -> Result<(), Error> {
    let key = groups::of(actor, &channel)?;
    let line = compose(actor, &text, &channel, ("group", Some(key.as_str().into())))?;
    dirty::broadcast(actor.world, groups::speech(ChatLine { group: channel, ..line }, key));
    Ok(())
}

/// The line as the game's hooks have left it, if the player may say it.
fn compose(
    actor: &mut Actor,
    text: &str,
    channel: &str,
    audience: (&str, Option<Value>),
) -> Result<ChatLine, Error> {
    check_line(text).map_err(|rule| Error::new(ErrorCode::InvalidText, rule))?;
    let (now, mute) = (actor.world.resource::<Tick>().millis, actor.expect::<Character>().mute.as_ref());
    mute.and_then(|mute| mute.refusal(now, ErrorCode::Muted, "muted")).map_or(Ok(()), Err)?;
    pace(actor, CHATTER)?;
    let data = || [("channel", Some(channel.into())), ("text", Some(text.trim().into())), audience];
    let altered = ask(actor.world, actor.entity, HOOK, data)?;
    let text = altered.as_ref().map_or(Some(text), |line| line.get("text")?.text()).unwrap_or_default();
    check_line(text).map_err(|rule| {
        Error::new(ErrorCode::ScriptFailed, format!("the game's script has spoilt the line: {rule}"))
    })?;
    let name = actor.expect::<Name>().0.clone();
    Ok(ChatLine { speaker: actor.id().into(), name, text: text.trim().into(), ..ChatLine::default() })
}

/// Allows a burst, and then one each interval.
fn pace(actor: &mut Actor, cooldown: &str) -> Result<(), Error> {
    let (rules, backlog) = (Config::<ChatRules>::of(actor.world), actor.expect::<Cooldowns>().left(cooldown));
    if backlog > (rules.burst - 1) as f32 * rules.interval {
        return Err(Error::new(ErrorCode::CoolingDown, "too much has been said just now"));
    }
    actor.expect_mut::<Cooldowns>().set(cooldown, backlog + rules.interval);
    Ok(())
}

/// For what a game has an entity say. Near chat reaches all, so one that is hidden from any stays silent.
pub fn speak_as(world: &mut World, speaker: Entity, text: String) {
    let parts = world.entity(speaker);
    if !audience::is_restricted(parts) && world.contains_resource::<Config<ChatRules>>() {
        let name = properties::description(world, parts).name;
        speak(
            world,
            speaker,
            ChatLine {
                channel: ChatChannel::Near.into(),
                speaker: parts.net_id().into(),
                name,
                text,
                group: String::new(),
            },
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
