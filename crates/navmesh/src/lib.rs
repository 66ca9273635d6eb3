//! Finds ways through a [`Land`]. Most need no more than [`direct_path`]; the rest are searched on a navigation mesh,
//! whose tiles Recast bakes as a search first reaches them. Internal: no stable API.
//!
//! Tiles are on one grid for the whole zone, so the mesh does not end at a border.

mod bake;
mod direct;
mod funnel;
mod partition;
mod search;
mod tile;

use std::sync::Arc;

use foldhash::HashMap;
use glam::IVec2;
use marchland_protocol::MovementRules;
use marchland_space::{Land, Solid, Vec2, Vec3};

use crate::{
    bake::Agent,
    tile::{TILE_METRES, Tile},
};
pub use crate::{
    direct::direct_path,
    search::{Path, Query},
};

/// A region of the default size can reach 1,600 for each size of mover. Past this, all are forgotten.
const MAX_TILES: usize = 4096;

/// The tiles that have been baked. It is only a cache: no result depends on what it holds.
#[derive(Default)]
pub struct Navmesh {
    /// Each with the solids of entities that it was baked from.
    tiles: HashMap<(IVec2, Agent), (Vec<Solid>, Arc<Tile>)>,
    /// How many have been baked in all.
    pub baked: u64,
}

impl Navmesh {
    /// `None` if there is no way to the goal, nor to anywhere near it.
    pub fn find_path(&mut self, land: &impl Land, query: &Query) -> Option<Path> {
        let agent = Agent::of(&query.rules);
        search::run(query, land, &mut |place| self.tile(land, place, agent))
    }

    /// Of the nine tiles around `point`, its own first. Each triangle says whether it is in water.
    pub fn triangles_near(
        &mut self,
        land: &impl Land,
        rules: &MovementRules,
        point: Vec2,
    ) -> Vec<([Vec3; 3], bool)> {
        let places = [0, -1, 1]
            .into_iter()
            .flat_map(|x| [0, -1, 1].map(|z| (point / TILE_METRES).floor().as_ivec2() + IVec2::new(x, z)));
        let tiles = Vec::from_iter(places.map(|place| self.tile(land, place, Agent::of(rules))));
        let polygons = tiles.iter().flat_map(|tile| &tile.polygons);
        polygons
            .flat_map(|polygon| polygon.surface.iter().map(|&triangle| (triangle, polygon.is_water)))
            .collect()
    }

    fn tile(&mut self, land: &impl Land, place: IVec2, agent: Agent) -> Arc<Tile> {
        let area = agent.area_to_bake(place);
        if let Some((_, tile)) =
            self.tiles.get(&(place, agent)).filter(|(built, _)| built.iter().eq(land.built_in(area)))
        {
            return Arc::clone(tile);
        }
        if self.tiles.len() == MAX_TILES {
            self.tiles.clear();
        }
        let tile = Arc::new(bake::bake(land, place, agent));
        self.tiles.insert((place, agent), (land.built_in(area).copied().collect(), Arc::clone(&tile)));
        self.baked += 1;
        tile
    }
}
