//! Channels that scripts define, such as a party's. A character is in at most one group of each, which is a stored
//! field of its own. Gateways read it from the character's sheet.

use marchland_kernel::{
    fields::StoredFields,
    game::check_line,
    prelude::*,
    proto::Speech,
    protocol::{ChatChannel, ChatLine, Sheet},
    value::{Field, Value},
};
use marchland_scripts::{
    ScriptApi,
    scripting::{
        Effect,
        api::{self, Handle, Name, invalid, within},
        kinds,
    },
};

/// The group of those fields.
const CHANNELS: &str = "channel";
const MAX_KEY_BYTES: f64 = 400.0;

pub fn install(region: &mut RegionBuilder) {
    region.fill(|_, entity, sheet: &mut Sheet| {
        let groups = StoredFields::of(entity).entries(CHANNELS);
        sheet.groups =
            groups.filter_map(|(channel, key)| Some((channel.into(), key.text()?.into()))).collect();
    });
    region.script_api(|api| {
        api.function(":joinChannel", |context, (player, channel, group): (Handle, Name, String)| {
            context.require_kind(player, kinds::PLAYER, "a channel")?;
            context.set(player, field(&channel)?, Some(key(group)?.as_str().into()))
        })?;
        api.function(":leaveChannel", |context, (player, channel): (Handle, Name)| {
            context.set(player, field(&channel)?, None)
        })?;
        api.function(":channel", |context, (player, channel): (Handle, Name)| {
            context.luau(context.read(player, &field(&channel)?).as_ref())
        })?;
        api.function("Chat.send", |context, (channel, group, text): (Name, String, String)| {
            field(&channel)?;
            check_line(&text).map_err(invalid)?;
            let line = ChatLine { group: channel.0.into(), text: text.trim().into(), ..ChatLine::default() };
            context.queue(Effect::Broadcast(speech(line, key(group)?)))
        })
    });
}

/// The key of the character's group.
pub fn of(actor: &Actor, channel: &str) -> Result<String, Error> {
    let key = StoredFields::of(actor.world.entity(actor.entity)).get(&Field::entry(CHANNELS, channel));
    key.and_then(Value::text)
        .map(Into::into)
        .ok_or_else(|| Error::new(ErrorCode::NotInGroup, "the character is in no group of that channel"))
}

pub fn speech(line: ChatLine, group_key: String) -> Speech {
    let line = Some(ChatLine { channel: ChatChannel::Group.into(), ..line });
    Speech { line, group_key, worldwide: true, ..Speech::default() }
}

fn field(Name(channel): &Name) -> api::Result<Field> {
    match crate::BUILT_IN.iter().any(|(_, name)| name == channel) {
        true => Err(invalid(format!("the channel `{channel}` is built in"))),
        false => Ok(Field::entry(CHANNELS, channel)),
    }
}

fn key(group: String) -> api::Result<String> {
    within("the group's length in bytes", group.len() as f64, 1.0..=MAX_KEY_BYTES).map(|_| group)
}
