//! The objects and solids that a zone's author has placed.

use marchland_game::{Game, SolidShape, Zone};
use marchland_protocol::{ChunkStatic, PlacedObject, Structure};
use marchland_space::{ChunkPos, Layout, Object, Rect, Solid, Vec2, Vec3, Vec3Swizzles, wire};

use crate::relief::Relief;

/// A structure reaches this far below the lowest ground around it.
const FOUNDATION_METRES: f32 = 2.0;

/// The ids of the objects placed in `chunk`, in the order in which they follow its generated ones.
pub(crate) fn placed_in<'a>(
    zone: &'a Zone,
    layout: &Layout,
    chunk: ChunkPos,
) -> impl Iterator<Item = &'a String> {
    let layout = *layout;
    zone.placed.iter().filter(move |(_, placed)| layout.chunk_at(placed.at.into()) == chunk).map(|(id, _)| id)
}

pub(crate) fn furnish(chunk: &mut ChunkStatic, game: &Game, zone: &Zone, layout: &Layout, relief: &Relief) {
    let position = ChunkPos { x: chunk.x, z: chunk.z };
    let area = layout.chunk_area(position);
    let reaches_in = |solid: &Solid| area.grown(solid.footprint.extent()).contains(solid.base.xz());

    for (id, placed) in &zone.placed {
        let (point, yaw) = (Vec2::from(placed.at), wire::angle(placed.yaw.to_radians()));
        if layout.chunk_at(point) == position {
            let [x, z, scale] =
                (point - area.min).extend(placed.scale).to_array().map(|it| wire::units(it) as u32);
            let kind =
                game.objects.keys().position(|kind| *kind == placed.object).expect("validated on load");
            chunk.objects.push(PlacedObject { r#type: kind as u32, x, z, yaw, scale });
        } else if let Some(template) = game.objects[&placed.object].solid.and_then(SolidShape::solid) {
            // Only its own chunk lists the object, but its solid must block wherever it reaches.
            let position = Vec3::new(point.x, relief.height_at(point), point.y);
            let solid =
                Object { kind: 0, position, yaw: wire::radians(yaw), scale: placed.scale }.solid(template);
            let overhang =
                || Structure { id: format!("placed.{id}"), asset: String::new(), solid: Some(solid.into()) };
            chunk.structures.extend(reaches_in(&solid).then(overhang));
        }
    }
    for (id, placed) in &zone.solids {
        let solid = placed.shape.placed(placed.at, placed.yaw);
        if reaches_in(&solid) {
            let (asset, solid) =
                (placed.asset.as_ref().unwrap_or(id).clone(), Some(founded(solid, relief).into()));
            chunk.structures.push(Structure { id: id.clone(), asset, solid });
        }
    }
}

/// Its height counts from the ground at its centre, and it goes down far enough to leave no gap on a slope.
fn founded(solid: Solid, relief: &Relief) -> Solid {
    let centre = solid.base.xz();
    let Rect { min, max } = Rect::around(centre, solid.footprint.extent());
    let samples =
        [min.x, centre.x, max.x].into_iter().flat_map(|x| [min.y, centre.y, max.y].map(|z| Vec2::new(x, z)));
    let bottom =
        samples.map(|point| relief.height_at(point)).fold(f32::INFINITY, f32::min) - FOUNDATION_METRES;
    Solid {
        base: solid.base.with_y(bottom),
        height: relief.height_at(centre) + solid.height - bottom,
        ..solid
    }
}
