//! What a region can see of entities, its own and its neighbours' alike. A rule that reads only this cannot tell
//! where a border is.

mod copies;
mod field_encoder;
mod figure;
mod ghosts;
mod spatial;
mod strip;

pub use self::{
    copies::{Copies, Copy},
    figure::{Figure, FigureData, Marks, marks},
    ghosts::{Ghost, GhostFields, Ghosts, Nearby, fields_of, position_of, sight},
    spatial::{SpatialIndex, ensure_index, nearest},
};
pub(crate) use self::{
    field_encoder::fields_for_copy,
    figure::refresh_marks,
    ghosts::{forget_ghost, mirror_ghosts},
    spatial::index_figures,
    strip::{Outgoing, add_ghosted, draw_strip, remember_passing},
};
