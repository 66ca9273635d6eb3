//! Where each member of a spawner starts. It follows from the seed, so every region can work it out.

use marchland_kernel::{
    game::Named,
    geometry::GOLDEN_ANGLE,
    prelude::*,
    space::{Random, facing},
};

use crate::config::{Spawner, Spawners};

/// How far apart those start who share a spot.
const HUDDLE_METRES: f32 = 1.5;
/// A spot that is still in `keep_out` after this many tries is used all the same.
const TRIES: usize = 32;

pub struct Plan<'a> {
    pub region: &'a RegionInfo,
    pub spawner: &'a Spawner,
    pub random: Random,
}

impl<'a> Plan<'a> {
    pub fn of(world: &'a World, name: &str) -> Option<Self> {
        let region = world.resource::<RegionInfo>();
        let zone = region.zone().was.first().map_or(region.id.zone.name.as_str(), String::as_str);
        let random = Random::named(region.game.seed, &format!("{zone}.spawners.{name}"));
        Some(Self { region, spawner: world.resource::<Config<Spawners>>().get(name)?, random })
    }

    /// Of all that `position_of` depends on. It is stored, so it must not change.
    pub fn placement(&self) -> u32 {
        let (Spawner { area, keep_out, .. }, at) = (self.spawner, self.at().map(<[f32; 2]>::from));
        let area = area.iter().flat_map(|it| [it.centre, it.size]);
        let pairs =
            at.iter().copied().chain(area).chain(keep_out.iter().flat_map(|it| [it.centre, [it.radius; 2]]));
        let height = if let Some(Named::Waypoint(name)) = &self.spawner.at {
            self.region.zone().waypoints[name].elevation
        } else {
            0.0
        };
        let pairs = pairs.chain(Some([height, self.spawner.elevation]).filter(|&it| it != [0.0; 2]));
        let hash = Random::new(self.spawner.kinds().len() as u64);
        pairs.flatten().fold(hash, |hash, number| hash.with(number.to_bits().into())).next_u64() as u32
    }

    /// Of what a reshape can change about where its members start, and in which regions. It is never 0.
    pub fn shape(&self) -> u32 {
        let (Spawner { at, area, .. }, layout) = (self.spawner, self.region.layout);
        let bounds =
            [layout.bounds.min, layout.bounds.max].into_iter().filter(|_| at.is_none() && area.is_none());
        let numbers =
            bounds.flat_map(<[f32; 2]>::from).chain([layout.chunk_size * layout.region_chunks as f32]);
        let hash = Random::new(if at.is_none() { self.region.game.seed } else { 0 });
        numbers.fold(hash, |hash, number| hash.with(number.to_bits().into())).next_u64() as u32 | 1
    }

    fn at(&self) -> Option<Vec2> {
        self.spawner.at.as_ref().map(|at| self.region.zone().point(at))
    }

    /// With its height.
    pub fn position_of(&self, member: u32, terrain: &Terrain) -> Vec3 {
        let ground = terrain.on_distant_ground(self.start_of(member));
        let height = if let Some(Named::Waypoint(name)) = &self.spawner.at {
            terrain.waypoint(name).y
        } else {
            ground.y
        };
        ground.with_y(height + self.spawner.elevation)
    }

    pub fn start_of(&self, member: u32) -> Vec2 {
        let (spawner, size) = (self.spawner, self.spawner.kinds().len() as u32);
        let (area, mut random) = (
            spawner.area.map_or(self.region.layout.bounds, |it| it.rect()),
            self.random.clone().with((member / size).into()),
        );
        let tries = std::iter::repeat_with(|| random.point_in(area)).take(TRIES).enumerate();
        let mut allowed = tries
            .filter(|&(n, point)| n == TRIES - 1 || !spawner.keep_out.is_some_and(|it| it.contains(point)));
        let spot = self.at().or_else(|| Some(allowed.next()?.1)).unwrap_or_default();
        // Bodies that share a spot are stacked instead.
        let place = match (&spawner.body, &spawner.at) {
            (Some(_), _) => 0.0,
            (None, Some(_)) => member as f32,
            (None, None) => (member % size) as f32,
        };
        self.region
            .layout
            .bounds
            .grown(-1.0)
            .nearest(spot + facing(place * GOLDEN_ANGLE) * place.sqrt() * HUDDLE_METRES)
    }
}
