//! What the floor, the replicon server and the load generator share.

mod progress;
mod random;
mod steering;

use std::{str::FromStr, time::Duration};

pub use progress::Progress;
pub use random::Random;
pub use steering::{Heading, Steering, TURN_CHANCE};

pub const TICK: Duration = Duration::from_millis(100);

/// Every process exits by itself after this long, so that none outlives a harness that was killed.
pub const LIFETIME: Duration = Duration::from_secs(120);

/// Colyseus's code for a state patch. The floor's frames start with it too, so the same clients serve both.
pub const PATCH: u8 = 15;

pub type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The command-line argument at `position`, counted from 1. Panics if it is missing or malformed.
pub fn argument<T: FromStr>(position: usize, name: &str) -> T {
    let parsed = std::env::args().nth(position).and_then(|text| text.parse().ok());
    parsed.unwrap_or_else(|| panic!("argument {position} must be {name}"))
}
