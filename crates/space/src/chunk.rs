use marchland_protocol::{ChunkStatic, ObjectType, PlacedObject, Structure};

use crate::{
    ChunkPos, Footprint, HeightGrid, Layout, Solid, Vec2, Vec3, Vec3Swizzles,
    wire::{self, UNITS_PER_METRE},
};

/// Solids reach this far below their object, so that none hangs over a slope.
const FOUNDATION_METRES: f32 = 2.0;

/// The part of a chunk that never changes. Server and clients build it from the same message, so
/// they collide with exactly the same things.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub struct Chunk {
    pub position: ChunkPos,
    pub ground: HeightGrid,
    /// An index into the catalogue's biomes.
    pub biome: u32,
    pub objects: Vec<Object>,
    pub structures: Vec<Structure>,
    /// All that reach into the chunk: its objects', and its structures'.
    pub solids: Vec<Solid>,
    /// All below this height is under water, and so is all within `waters`.
    pub water_level: Option<f32>,
    pub waters: Vec<Solid>,
    /// It has no hole, and no water above its ground.
    #[doc(hidden)]
    pub is_dry_land: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub struct Object {
    /// An index into the catalogue's objects.
    pub kind: usize,
    pub position: Vec3,
    pub yaw: f32,
    /// 0 if the object is not there, and only keeps the others' indices.
    pub scale: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub enum InvalidChunk {
    #[error("{0} heights do not make a square grid")]
    Heights(usize),
    #[error("object type {0} is not in the catalogue")]
    ObjectType(u32),
}

impl Chunk {
    pub fn unpack(packed: &ChunkStatic, layout: &Layout, types: &[ObjectType]) -> Result<Self, InvalidChunk> {
        let position = ChunkPos { x: packed.x, z: packed.z };
        let area = layout.chunk_area(position);
        let heights = packed.heights.iter().scan(0i32, |height, &change| {
            *height = height.wrapping_add(change);
            Some(*height)
        });
        let ground =
            HeightGrid::new(area, heights.collect()).ok_or(InvalidChunk::Heights(packed.heights.len()))?;

        let solids = |all: &[Structure]| all.iter().filter_map(|it| it.solid).map(Solid::from).collect();
        let floods = |level| ground.heights().iter().any(|&height| height <= wire::units(level));
        let mut chunk = Self {
            position,
            is_dry_land: packed.holes.is_empty()
                && packed.waters.is_empty()
                && !packed.water_level.is_some_and(floods),
            ground: ground.with_holes(&packed.holes),
            biome: packed.biome,
            objects: Vec::new(),
            structures: packed.structures.clone(),
            solids: solids(&packed.structures),
            water_level: packed.water_level,
            waters: solids(&packed.waters),
        };
        for placed in &packed.objects {
            let kind = types.get(placed.r#type as usize).ok_or(InvalidChunk::ObjectType(placed.r#type))?;
            let object = Object::unpack(placed, area.min, &chunk.ground);
            let template = kind.solid.filter(|_| object.is_there());
            chunk.solids.extend(template.map(|template| object.solid(template.into())));
            chunk.objects.push(object);
        }
        Ok(chunk)
    }

    /// The height of the surface of the water that `position` is in or above.
    pub fn water_at(&self, position: Vec3) -> Option<f32> {
        let volumes =
            self.waters.iter().filter(|it| it.base.y <= position.y && it.covers(position.xz(), 0.0));
        volumes.map(Solid::top).chain(self.water_level).reduce(f32::max)
    }
}

impl Object {
    fn unpack(placed: &PlacedObject, corner: Vec2, ground: &HeightGrid) -> Self {
        let point = corner + Vec2::new(placed.x as f32, placed.z as f32) / UNITS_PER_METRE;
        Self {
            kind: placed.r#type as usize,
            position: Vec3::new(point.x, ground.height_at(point), point.y),
            yaw: wire::radians(placed.yaw),
            scale: placed.scale as f32 / UNITS_PER_METRE,
        }
    }

    /// None grows under water or over a hole.
    pub fn is_there(&self) -> bool {
        self.scale > 0.0
    }

    /// `template` is the solid of its type.
    pub fn solid(&self, template: Solid) -> Solid {
        Solid {
            base: self.position - Vec3::Y * FOUNDATION_METRES,
            height: template.height * self.scale + FOUNDATION_METRES,
            rise: template.rise * self.scale,
            footprint: match template.footprint {
                Footprint::Circle { radius } => Footprint::Circle { radius: radius * self.scale },
                Footprint::Box { half, .. } => Footprint::Box { half: half * self.scale, yaw: self.yaw },
                model @ Footprint::Model { .. } => model,
            },
        }
    }
}
