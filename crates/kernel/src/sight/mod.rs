//! What a region can see of entities, its own and its neighbours' alike. A rule that reads only this cannot tell
//! where a border is.

mod figure;
mod ghosts;
mod spatial;
mod strip;

pub(crate) use self::{
    figure::refresh_marks,
    ghosts::{forget_ghost, mirror_ghosts},
    spatial::index_figures,
    strip::{Outgoing, add_ghosted, draw_strip, remember_passing},
};
pub use self::{
    figure::{Figure, Marks, marks},
    ghosts::{Ghost, GhostFields, Ghosts, Nearby, fields_of, sight},
    spatial::{SpatialIndex, nearest},
};
