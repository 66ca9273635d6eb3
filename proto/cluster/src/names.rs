//! What traces call things. A kind of command or letter goes by its field's name.

use marchland_protocol::{Command, command::Action};

use crate::{Letter, TraceContext, letter::Body};

pub const PHYSICS_STEP: &str = "marchland.cluster.v1.PhysicsService/Step";

pub fn command(command: &Command) -> &'static str {
    match command.action {
        Some(Action::StartHarvest(_)) => "start_harvest",
        Some(Action::CancelHarvest(_)) => "cancel_harvest",
        Some(Action::MoveItems(_)) => "move_items",
        Some(Action::SplitItems(_)) => "split_items",
        Some(Action::MergeItems(_)) => "merge_items",
        Some(Action::UseItem(_)) => "use_item",
        Some(Action::DropItems(_)) => "drop_items",
        Some(Action::PickUp(_)) => "pick_up",
        Some(Action::GiveItems(_)) => "give_items",
        Some(Action::Attack(_)) => "attack",
        Some(Action::UseAbility(_)) => "use_ability",
        Some(Action::Say(_)) => "say",
        Some(Action::Emit(_)) => "emit",
        Some(Action::OpenTrade(_)) => "open_trade",
        Some(Action::AddToTrade(_)) => "add_to_trade",
        Some(Action::TakeFromTrade(_)) => "take_from_trade",
        Some(Action::ConfirmTrade(_)) => "confirm_trade",
        Some(Action::CancelTrade(_)) => "cancel_trade",
        None => "unknown",
    }
}

pub fn letter(letter: &Letter) -> &'static str {
    match letter.body {
        Some(Body::Arrival(_)) => "arrival",
        Some(Body::Newcomer(_)) => "newcomer",
        Some(Body::GroundItemClaim(_)) => "ground_item_claim",
        Some(Body::ObjectClaim(_)) => "object_claim",
        Some(Body::Effect(_)) => "effect",
        Some(Body::Vacancy(_)) => "vacancy",
        Some(Body::InstanceClosed(_)) => "instance_closed",
        Some(Body::Login(_)) => "login",
        Some(Body::Logout(_)) => "logout",
        Some(Body::Gift(_)) => "gift",
        Some(Body::Settlement(_)) => "settlement",
        Some(Body::HarvestEnded(_)) => "harvest_ended",
        Some(Body::Whisper(_)) => "whisper",
        Some(Body::Recall(_)) => "recall",
        Some(Body::CloseInstance(_)) => "close_instance",
        Some(Body::Beacon(_)) => "beacon",
        Some(Body::Order(_)) => "order",
        Some(Body::Trade(_)) => "trade",
        Some(Body::Grant(_)) => "grant",
        Some(Body::Mute(_)) => "mute",
        None => "unknown",
    }
}

/// The 32 hex digits by which a tracing backend finds it.
pub fn trace_id(trace: &TraceContext) -> &str {
    trace.traceparent.split('-').nth(1).unwrap_or_default()
}

/// The key of the record that holds an entity other than an NPC, within its region.
pub fn entity_key(id: impl std::fmt::Display) -> String {
    format!("entity:{id}")
}
