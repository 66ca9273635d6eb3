use marchland_protocol::{ChunkStatic, ObjectType, PlacedObject, Structure};

use crate::{
    ChunkPos, Footprint, HeightGrid, Layout, Solid, Vec2, Vec3,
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub struct Object {
    /// An index into the catalogue's objects.
    pub kind: usize,
    pub position: Vec3,
    pub yaw: f32,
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

        let structures = packed.structures.clone();
        let solids = structures.iter().filter_map(|structure| structure.solid).map(Solid::from).collect();
        let mut chunk =
            Self { position, ground, biome: packed.biome, objects: Vec::new(), structures, solids };
        for placed in &packed.objects {
            let kind = types.get(placed.r#type as usize).ok_or(InvalidChunk::ObjectType(placed.r#type))?;
            let object = Object::unpack(placed, area.min, &chunk.ground);
            chunk.solids.extend(kind.solid.map(|template| object.solid(template.into())));
            chunk.objects.push(object);
        }
        Ok(chunk)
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

    /// `template` is the solid of its type.
    pub fn solid(&self, template: Solid) -> Solid {
        Solid {
            base: self.position - Vec3::Y * FOUNDATION_METRES,
            height: template.height * self.scale + FOUNDATION_METRES,
            footprint: match template.footprint {
                Footprint::Circle { radius } => Footprint::Circle { radius: radius * self.scale },
                Footprint::Box { half, .. } => Footprint::Box { half: half * self.scale, yaw: self.yaw },
            },
        }
    }
}
