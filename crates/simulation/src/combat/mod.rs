//! A command or an NPC's decision makes a strike. Once physics has checked its line of sight it lands, as
//! hits or as a projectile, and a hit may end in a death.

pub mod commands;
pub mod deaths;
pub mod hits;
pub mod past;
pub mod projectiles;
pub mod strikes;
