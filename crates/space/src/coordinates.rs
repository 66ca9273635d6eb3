use std::{fmt, str::FromStr};

use crate::{DVec2, InvalidId, Vec2, ZoneId};

/// An area of the ground plane. It includes its least edges and excludes its greatest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    /// The square that reaches `distance` from `centre` in each direction.
    pub fn around(centre: Vec2, distance: f32) -> Self {
        Self { min: centre - distance, max: centre + distance }
    }

    pub fn centre(self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmplt(self.max).all()
    }

    /// Grown on every side, or shrunk by a negative `margin`.
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[must_use]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub fn nearest(self, point: Vec2) -> Vec2 {
        point.max(self.min).min(self.max)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "internal", derive(serde::Serialize, serde::Deserialize))]
pub struct ChunkPos {
    pub x: i32,
    pub z: i32,
}

impl ChunkPos {
    /// Which square ring around `centre` this chunk lies on; `centre` itself is ring 0.
    pub fn ring(self, centre: Self) -> u32 {
        self.x.abs_diff(centre.x).max(self.z.abs_diff(centre.z))
    }
}

/// A block of chunks, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkRect {
    pub min: ChunkPos,
    pub max: ChunkPos,
}

impl ChunkRect {
    pub fn contains(self, chunk: ChunkPos) -> bool {
        (self.min.x..=self.max.x).contains(&chunk.x) && (self.min.z..=self.max.z).contains(&chunk.z)
    }

    /// Row by row, x fastest.
    pub fn iter(self) -> impl Iterator<Item = ChunkPos> + Clone {
        (self.min.z..=self.max.z).flat_map(move |z| (self.min.x..=self.max.x).map(move |x| ChunkPos { x, z }))
    }

    /// The chunk's place in [`Self::iter`].
    pub fn index_of(self, chunk: ChunkPos) -> Option<usize> {
        let width = self.max.x - self.min.x + 1;
        self.contains(chunk).then(|| ((chunk.z - self.min.z) * width + chunk.x - self.min.x) as usize)
    }
}

/// A square of chunks: the unit of ownership. Written as `zone.x.z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId {
    pub x: i32,
    pub z: i32,
    pub zone: ZoneId,
}

impl fmt::Display for RegionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.zone, self.x, self.z)
    }
}

impl FromStr for RegionId {
    type Err = InvalidId;

    fn from_str(text: &str) -> Result<Self, InvalidId> {
        let parse = || {
            let (zone, coordinates) = text.split_once('.')?;
            let (x, z) = coordinates.split_once('.')?;
            Some(Self { zone: zone.parse().ok()?, x: x.parse().ok()?, z: z.parse().ok()? })
        };
        parse().ok_or_else(|| InvalidId::Region(text.to_owned()))
    }
}

/// How a zone is cut into chunks and regions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub struct Layout {
    pub zone: ZoneId,
    pub bounds: Rect,
    pub chunk_size: f32,
    /// 0 if the whole zone is one region.
    pub region_chunks: i32,
}

impl Layout {
    pub fn chunk_at(&self, point: Vec2) -> ChunkPos {
        let chunk = (point / self.chunk_size).floor();
        ChunkPos { x: chunk.x as i32, z: chunk.y as i32 }
    }

    #[doc(hidden)]
    pub fn exact_chunk_at(&self, point: DVec2) -> ChunkPos {
        let chunk = (point / f64::from(self.chunk_size)).floor();
        ChunkPos { x: chunk.x as i32, z: chunk.y as i32 }
    }

    pub fn chunk_area(&self, chunk: ChunkPos) -> Rect {
        let corner = Vec2::new(chunk.x as f32, chunk.z as f32);
        Rect { min: corner * self.chunk_size, max: (corner + 1.0) * self.chunk_size }
    }

    /// The zone's chunks that overlap `area`.
    pub fn chunks_in(&self, area: Rect) -> ChunkRect {
        let area = area.intersection(self.bounds);
        let end = (area.max / self.chunk_size).ceil();
        let max = ChunkPos { x: (end.x as i32).saturating_sub(1), z: (end.y as i32).saturating_sub(1) };
        ChunkRect { min: self.chunk_at(area.min), max }
    }

    #[doc(hidden)]
    pub fn region_of(&self, chunk: ChunkPos) -> RegionId {
        let [x, z] =
            [chunk.x, chunk.z].map(|chunk| chunk.checked_div_euclid(self.region_chunks).unwrap_or(0));
        RegionId { zone: self.zone, x, z }
    }

    #[doc(hidden)]
    pub fn region_at(&self, point: Vec2) -> RegionId {
        self.region_of(self.chunk_at(point))
    }

    #[doc(hidden)]
    pub fn region_area(&self, region: RegionId) -> Rect {
        if self.region_chunks == 0 {
            return self.bounds;
        }
        let corner = Vec2::new(region.x as f32, region.z as f32);
        let side = self.chunk_size * self.region_chunks as f32;
        Rect { min: corner * side, max: (corner + 1.0) * side }
    }

    /// The zone's regions that overlap `area`.
    #[doc(hidden)]
    pub fn regions_in(&self, area: Rect) -> impl Iterator<Item = RegionId> + use<> {
        let chunks = self.chunks_in(area);
        let (min, max) = (self.region_of(chunks.min), self.region_of(chunks.max));
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| RegionId { x, z, ..min }))
    }

    /// The regions that touch `region` at a side or a corner.
    #[doc(hidden)]
    pub fn neighbours(&self, region: RegionId) -> impl Iterator<Item = RegionId> + use<> {
        self.regions_in(self.region_area(region).grown(1.0)).filter(move |&other| other != region)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout() -> Layout {
        let bounds = Rect::around(Vec2::ZERO, 800.0);
        Layout { zone: "overworld".parse().unwrap(), bounds, chunk_size: 50.0, region_chunks: 8 }
    }

    #[test]
    fn coordinates_floor_on_both_sides_of_zero() {
        let chunk_and_region = |x| {
            let point = Vec2::new(x, 0.0);
            (layout().chunk_at(point).x, layout().region_at(point).x)
        };
        assert_eq!(chunk_and_region(0.0), (0, 0));
        assert_eq!(chunk_and_region(-0.1), (-1, -1));
        assert_eq!(chunk_and_region(-50.0), (-1, -1));
        assert_eq!(chunk_and_region(-400.0), (-8, -1));
        assert_eq!(chunk_and_region(-400.1), (-9, -2));
    }

    #[test]
    fn a_corner_region_has_three_neighbours() {
        let corner = "overworld.-2.1".parse().unwrap();
        let neighbours: Vec<_> = layout().neighbours(corner).map(|region| region.to_string()).collect();
        assert_eq!(neighbours, ["overworld.-2.0", "overworld.-1.0", "overworld.-1.1"]);
    }
}
