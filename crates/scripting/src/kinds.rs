//! Sets of the kinds of entity, for the calls that fit only some.

pub const ALL: &[&str] =
    &["player", "npc", "enemy", "boss", "prop", "body", "ground_item", "projectile", "record"];
pub const PLAYER: &[&str] = &["player"];
pub const NPC: &[&str] = &["npc", "enemy", "boss"];
pub const LIVING: &[&str] = &["player", "npc", "enemy", "boss"];
pub const MOVING: &[&str] = &["player", "npc", "enemy", "boss", "body"];
/// Those that neither physics nor their flight moves.
pub const CARRIABLE: &[&str] = &["player", "npc", "enemy", "boss", "prop", "ground_item"];
pub const STEERABLE: &[&str] = &["player", "npc", "enemy", "boss", "prop"];
pub const WITH_BAG: &[&str] = &["player", "npc", "enemy", "boss", "prop", "record"];
pub const MAY_REST: &[&str] = &["npc", "enemy", "boss", "prop"];
