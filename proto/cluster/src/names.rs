//! What traces, scripts and the registry call things. A kind of command or letter goes by its field's name.

use marchland_protocol::{self as protocol, Command, EntityKind, Notice, command::Action, notice};

use crate::{Letter, TraceContext, letter::Body};

pub const PHYSICS_STEP: &str = "marchland.cluster.v2.PhysicsService/Step";

/// The containers that clients are shown.
pub const BAG: &str = "bag";
pub const WAITING: &str = "waiting";
/// The name of a slot follows it.
pub const EQUIPMENT: &str = "equipment:";

/// Longer than an id.
const NAMED: &str = "the character named ";

/// For a letter to the character that has this name.
pub fn addressee(name: &str) -> bytes::Bytes {
    format!("{NAMED}{name}").into()
}

/// The other direction of [`addressee`].
pub fn name_in(addressee: &[u8]) -> Option<&str> {
    str::from_utf8(addressee).ok()?.strip_prefix(NAMED)
}

pub const ENTITY_KINDS: [(&str, EntityKind); 9] = [
    ("player", EntityKind::Player),
    ("npc", EntityKind::Npc),
    ("enemy", EntityKind::Enemy),
    ("boss", EntityKind::Boss),
    ("body", EntityKind::Body),
    ("projectile", EntityKind::Projectile),
    ("ground_item", EntityKind::GroundItem),
    ("object", EntityKind::Object),
    ("prop", EntityKind::Prop),
];

pub fn entity_kind(kind: EntityKind) -> &'static str {
    ENTITY_KINDS.iter().find(|(_, other)| *other == kind).map_or("unknown", |(name, _)| name)
}

/// One of the commands that the protocol has a message for.
pub trait ProtocolCommand: Sized + 'static {
    const NAME: &str;

    fn from_action(action: Action) -> Option<Self>;
}

macro_rules! commands {
    ($($name:literal: $variant:ident($message:ident),)*) => {
        $(impl ProtocolCommand for protocol::$message {
            const NAME: &str = $name;

            fn from_action(action: Action) -> Option<Self> {
                if let Action::$variant(message) = action { Some(message) } else { None }
            }
        })*

        fn action(action: &Action) -> &'static str {
            match action {
                $(Action::$variant(_) => $name,)*
                Action::IfHeld(it) => it.open().map_or("unknown", |(_, inner)| self::action(&inner)),
            }
        }
    };
}

commands! {
    "start_harvest": StartHarvest(StartHarvest),
    "cancel_harvest": CancelHarvest(CancelHarvest),
    "move_items": MoveItems(MoveItems),
    "split_items": SplitItems(SplitItems),
    "merge_items": MergeItems(MergeItems),
    "use_item": UseItem(UseItem),
    "drop_items": DropItems(DropItems),
    "pick_up": PickUp(PickUp),
    "give_items": GiveItems(GiveItems),
    "attack": Attack(Attack),
    "use_ability": UseAbility(UseAbility),
    "say": Say(Say),
    "emit": Emit(ScriptEvent),
    "open_trade": OpenTrade(OpenTrade),
    "add_to_trade": AddToTrade(AddToTrade),
    "take_from_trade": TakeFromTrade(TakeFromTrade),
    "confirm_trade": ConfirmTrade(ConfirmTrade),
    "cancel_trade": CancelTrade(CancelTrade),
    "equip": Equip(Equip),
    "unequip": Unequip(Unequip),
    "open_container": OpenContainer(OpenContainer),
    "close_container": CloseContainer(CloseContainer),
    "put_in_container": PutInContainer(PutInContainer),
    "take_from_container": TakeFromContainer(TakeFromContainer),
    "cast": Cast(Cast),
    "cancel_cast": CancelCast(CancelCast),
    "say_in_group": SayInGroup(SayInGroup),
    "find_player": FindPlayer(FindPlayer),
}

pub fn command(command: &Command) -> &'static str {
    command.action.as_ref().map_or("unknown", action)
}

pub fn letter(letter: &Letter) -> &str {
    match &letter.body {
        Some(Body::Arrival(_)) => "arrival",
        Some(Body::Newcomer(_)) => "newcomer",
        Some(Body::Login(_)) => "login",
        Some(Body::Logout(_)) => "logout",
        Some(Body::Settlement(_)) => "settlement",
        Some(Body::Beacon(_)) => "beacon",
        Some(Body::Grant(_)) => "grant",
        Some(Body::Mute(_)) => "mute",
        Some(Body::Kick(_)) => "kick",
        Some(Body::Teleport(_)) => "teleport",
        Some(Body::Forget(_)) => "forget",
        Some(Body::Action(_)) => "action",
        Some(Body::Removal(_)) => "removal",
        Some(Body::Plugin(letter)) => &letter.name,
        None => "unknown",
    }
}

/// Whether another player can cause any number of such notices.
pub fn is_from_another_player(notice: &Notice) -> bool {
    use notice::Body::{Received, TradeEnded, Whisper};
    matches!(notice.body, Some(Received(_) | Whisper(_) | TradeEnded(_)))
}

/// The character whose name it holds, if it holds one.
pub fn named_character(notice: &Notice) -> Option<&bytes::Bytes> {
    match &notice.body {
        Some(notice::Body::Whisper(line)) => Some(&line.speaker),
        Some(notice::Body::Result(result)) => Some(&result.player.as_ref()?.id),
        _ => None,
    }
}

/// The 32 hex digits by which a tracing backend finds it.
pub fn trace_id(trace: &TraceContext) -> &str {
    trace.traceparent.split('-').nth(1).unwrap_or_default()
}

/// The key of the record that holds one entity alone, within its region.
pub fn entity_key(id: impl std::fmt::Display) -> String {
    format!("entity:{id}")
}
