//! What the bots hold the server to. Each check sees only what a client receives.

mod books;
mod flickers;
mod pace;

pub use self::{
    books::{Audit, Books},
    flickers::Flickers,
    pace::Pace,
};
