//! From regions' frames to clients' messages. Internal: no stable API.
//!
//! The path, a module a step: a frame is cut into pages (`paging`) and put back in order (`feed`), merged with
//! other regions' frames (`table`), sorted into chunks (`grid`) whose blocks are encoded once (`cell`),
//! and those are picked for each client (`viewer`) and joined into one message (`message`). The few entities
//! that scripts have given rules of their own take another way to each client (`personal`). A client that is
//! over its `budget` gets chunks less often, and `close_ups` of what is nearest.

mod budget;
mod cell;
mod close_ups;
mod eye;
mod feed;
mod grid;
mod holdings;
mod message;
mod paging;
mod personal;
mod row;
mod sheet;
mod small_pose;
mod table;
#[cfg(test)]
mod tests;
mod tier;
mod viewer;

pub use crate::{
    eye::Eye, grid::Grid, message::MessageWriter, paging::paginate, personal::PersonalView, row::Row,
    table::Table, viewer::Viewer,
};
