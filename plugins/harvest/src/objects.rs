//! An untouched object is only a row of its chunk, and costs nothing. It is an entity from when it is harvested until
//! it has grown back.

use marchland_kernel::{
    departures::Despawning,
    dirty::Draft,
    entity::{Departure, Departures},
    game::{ObjectKind, Span},
    prelude::*,
    proto::EntityRecord,
    region::Loading,
    sight::Ghosts,
    space::{Land, ObjectId, wire},
    value::{Value, codec},
};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
pub struct Depleted {
    object: ObjectId,
    /// Absolute, so that it passes while the region sleeps.
    regrows_at_millis: u64,
    /// Its id in `game.toml`, if it was placed there. Editing the zone changes `object`, but not this.
    placed: String,
}

/// Where and what the object is, if this region knows its chunk.
pub fn describe(world: &World, id: ObjectId) -> Option<(Vec3, ObjectKind)> {
    let object = world.resource::<Terrain>().object(id)?;
    Some((object.position, world.resource::<RegionInfo>().game.objects.values().nth(object.kind)?.clone()))
}

/// For scripts: its type, and its id in `game.toml` if it was placed there.
pub fn names(world: &World, id: ObjectId) -> [(&'static str, Option<Value>); 2] {
    let (terrain, kinds) = (world.resource::<Terrain>(), &world.resource::<RegionInfo>().game.objects);
    let kind = terrain.object(id).and_then(|object| kinds.keys().nth(object.kind));
    [("object", kind), ("placed", terrain.placed_name(id))]
        .map(|(key, name)| (key, name.map(|name| name.as_str().into())))
}

/// As far as this region knows: a neighbour's object may have been harvested a moment ago.
pub fn looks_depleted(region: &RegionInfo, own: &Entities, ghosts: &Ghosts, id: ObjectId) -> bool {
    let id = id.entity_id(region.id.zone);
    own.contains(id) || ghosts.get::<Depleted>(id).is_some()
}

/// Of those of this type that the region knows of, and that can be harvested now.
pub fn nearest(world: &World, point: Vec2, kind: &str) -> Option<(ObjectId, Vec3)> {
    let (terrain, region) = (world.resource::<Terrain>(), world.resource::<RegionInfo>());
    let kind = region.game.objects.keys().position(|id| id == kind)?;
    let chunks =
        terrain.layout().chunks_in(terrain.bounds()).iter().filter_map(|position| terrain.chunk(position));
    let objects = chunks
        .flat_map(|chunk| (0..).map(|index| ObjectId { chunk: chunk.position, index }).zip(&chunk.objects));
    let ripe = objects.filter(|&(id, it)| {
        it.kind == kind && it.is_there() && !looks_depleted(region, world.resource(), world.resource(), id)
    });
    ripe.map(|(id, object)| (id, object.position))
        .min_by(|(_, a), (_, b)| a.xz().distance(point).total_cmp(&b.xz().distance(point)))
}

/// Returns the yield, unless the object has none just now.
pub fn deplete(world: &mut World, object: ObjectId) -> Option<Parcel> {
    let (position, kind) = describe(world, object)?;
    let regrows_at_millis = world.resource::<Tick>().millis_in(kind.respawn_time);
    let placed = world.resource::<Terrain>().placed_name(object).cloned().unwrap_or_default();
    let new = NewEntity::new(EntityKind::Object, "", position)
        .with_id(object.entity_id(world.resource::<RegionInfo>().id.zone));
    // Fails if the object is an entity already, that is, depleted.
    new.spawn(world, Depleted { object, regrows_at_millis, placed })?;
    let Span(least, most) = kind.yields;
    let quantity = world.resource_mut::<Dice>().0.roll().range(least..=most);
    Some(items::mint(world, &kind.resource, quantity, Reason::Harvest))
}

/// Finds a placed object again by its id in `game.toml`, which may have been edited since the record was saved. After
/// a reshape, a stump whose tree no longer grows there is forgotten.
pub fn follow_edits(world: &mut World, Loading(record): &mut Loading) {
    let depleted =
        record.as_ref().and_then(|it| codec::decode::<Depleted>(it.components.get("depleted")?).ok());
    if let Some(depleted) = depleted {
        *record = record.take().and_then(|record| match depleted.placed.is_empty() {
            true => is_still_there(world, &record, depleted.object).then_some(record),
            false => relocate(world, record, depleted),
        });
    }
}

fn is_still_there(world: &World, record: &EntityRecord, id: ObjectId) -> bool {
    let (region, object) = (world.resource::<RegionInfo>(), world.resource::<Terrain>().object(id));
    region.layout.region_of(id.chunk) == region.id
        && object.is_some_and(|it| it.position.xz().distance(wire::vec3(record.position).xz()) < 0.1)
}

/// `None` if it is no longer in this region.
fn relocate(world: &World, mut record: EntityRecord, depleted: Depleted) -> Option<EntityRecord> {
    let (region, terrain) = (world.resource::<RegionInfo>(), world.resource::<Terrain>());
    let point = Some(region.zone().placed.get(&depleted.placed)?.at.into())
        .filter(|&point| region.area.contains(point))?;
    let (object, _) =
        terrain.placed_in(region.layout.chunk_at(point)).find(|(_, name)| **name == depleted.placed)?;
    (record.id, record.position) =
        (object.entity_id(region.id.zone).into(), wire::vector3(terrain.object(object)?.position));
    record.components.insert("depleted".into(), codec::encode(&Depleted { object, ..depleted }).into());
    Some(record)
}

pub fn regrow_objects(
    tick: Res<Tick>,
    objects: Query<(&NetId, &Depleted)>,
    mut departures: ResMut<Departures>,
) {
    let regrown = objects.iter().filter(|(_, object)| object.regrows_at_millis <= tick.millis);
    departures.0.extend(regrown.map(|(id, _)| (id.0, Departure::Destroyed)));
}

pub fn publish_regrowth(world: &mut World, despawning: &mut Despawning) {
    if let Some(&Depleted { object, .. }) = world.get(despawning.entity) {
        world.resource_mut::<Draft>().frame.regrown.push(object.into());
    }
}

pub fn publish_depleted_objects(mut draft: ResMut<Draft>, objects: Query<Ref<Depleted>>) {
    let keyframe = draft.frame.keyframe;
    let news = objects.iter().filter(|depleted| keyframe || depleted.is_added());
    draft
        .frame
        .depleted
        .extend(news.map(|depleted| marchland_kernel::protocol::ObjectId::from(depleted.object)));
}
