//! Makes the entities that a batch inserts.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use marchland_cluster_proto::{EntityRecord, PropRecord, Reason, entity_record::Role};
use marchland_scripting::{Edit, Field, Value};
use marchland_space::{EntityId, Land, Motion, Vec3, Vec3Swizzles, wire};

use super::{apply, dossiers, index};
use crate::{
    entity::{self, Prop},
    items::{self, ground},
    land::Terrain,
    movement::MAX_HEIGHT_METRES,
    npcs,
    output::{frame, saving},
    physics::bodies::{self, Rigid},
    points::inside,
    setting::Setting,
};

/// `old` is the prop that it replaces.
pub fn insert(world: &mut World, id: EntityId, old: Option<Entity>, mut edits: Vec<Edit>) {
    let given = |field| edits.iter().find(|edit| edit.field == field).and_then(|edit| edit.after.as_ref());
    let text = |field| given(field).and_then(Value::text).unwrap_or_default().to_owned();
    let number = |field| given(field).and_then(Value::number).unwrap_or(0.0);
    let (kind, class) = (text(Field::Kind), text(Field::Class));
    if let Some(entity) = old {
        world.entity_mut(entity).insert(Prop(PropRecord { class, ..PropRecord::default() }));
        apply::update(world, entity, edits);
        dossiers::refile(world, entity);
        index::review(world, entity);
        frame::restate(world, entity);
        return saving::touch(world, entity);
    }

    let (game, terrain) = (Arc::clone(&world.resource::<Setting>().game), world.resource::<Terrain>());
    let wanted = given(Field::Position).and_then(Value::vector).unwrap_or_default();
    let wanted = wanted.with_y(wanted.y.clamp(-MAX_HEIGHT_METRES, MAX_HEIGHT_METRES));
    let point = inside(terrain.layout().bounds, wanted.xz());
    let on_ground = || terrain.on_distant_ground(point);
    let mut record =
        EntityRecord { id: id.into(), yaw: number(Field::Yaw) as f32, ..EntityRecord::default() };
    let (position, role) = match kind.as_str() {
        "prop" => {
            (Vec3::new(point.x, wanted.y, point.y), Role::Prop(PropRecord { class, ..PropRecord::default() }))
        }
        "body" => {
            let lowest = on_ground() + Vec3::Y * bodies::clearance_of(&game.bodies[&class]);
            (lowest.with_y(lowest.y.max(wanted.y)), Role::Body(Rigid::upright(class, record.yaw)))
        }
        "ground_item" => {
            let position = on_ground();
            let parcel = items::mint(world, &class, number(Field::Quantity) as u32, Reason::Script);
            (position, ground::role(world, (id, position), parcel, None))
        }
        _ => {
            let is_near = terrain.bounds().contains(point);
            let position = if is_near { terrain.free_spot(point, game.movement.radius) } else { on_ground() };
            (record.health, record.motion) =
                (game.npcs[&class].health.max, Some(Motion { grounded: true, ..Motion::default() }.into()));
            (position, Role::Npc(npcs::record::fresh(class, &game, position.xz(), 0)))
        }
    };
    if let Some(entity) =
        entity::spawn(world, EntityRecord { position: wire::vector3(position), role: Some(role), ..record })
    {
        edits.retain(|edit| edit.field != Field::Position);
        apply::update(world, entity, edits);
    }
}
