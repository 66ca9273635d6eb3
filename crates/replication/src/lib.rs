//! From regions' frames to clients' messages. Internal: no stable API.
//!
//! The path, a module a step: a frame is cut into pages and put back in order (`feed`), merged with
//! other regions' frames (`table`), sorted into chunks (`grid`) whose blocks are encoded once (`cell`),
//! and those are picked for each client (`viewer`) and joined into one message (`message`). The few entities
//! that scripts have given rules of their own take another way to each client (`personal`).

mod cell;
mod feed;
mod grid;
mod message;
mod personal;
mod table;
mod viewer;

pub use crate::{
    feed::paginate,
    grid::Grid,
    message::MessageWriter,
    personal::PersonalView,
    table::{Row, Table},
    viewer::{Eye, Viewer},
};
