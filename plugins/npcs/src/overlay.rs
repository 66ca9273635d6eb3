//! Shows the navmesh to players whose debug overlays ask for it.

use marchland_kernel::{
    background, dirty::Draft, players::Inputs, prelude::*, proto::NavmeshView, protocol::Navmesh, space::wire,
};
use serde::{Deserialize, Serialize};

use crate::paths::Pathfinder;

/// About 80 kB.
const MAX_TRIANGLES: usize = 3000;

#[derive(Serialize, Deserialize)]
pub struct Picture {
    character: EntityId,
    ground: Vec<i32>,
    water: Vec<i32>,
}

/// Of this tick. One player is served at a time, and the others ask again.
#[derive(Resource, Default)]
pub struct Asker(Option<Entity>);

pub fn note_asker(inputs: Res<Inputs>, mut asker: ResMut<Asker>) {
    asker.0 = inputs.iter().find(|(_, input)| input.wants_navmesh).map(|(entity, _)| entity);
}

/// Runs after NPCs have had their chance to take the navmesh.
pub fn draw_navmesh(world: &mut World) {
    let asker = world.resource::<Asker>().0.map(|entity| world.entity(entity));
    let Some((asker, navmesh)) =
        asker.and_then(|it| Some((it, world.resource::<Pathfinder>().idle_navmesh()?)))
    else {
        return;
    };
    let (character, point, rules) =
        (asker.net_id(), asker.position().xz(), world.resource::<RegionInfo>().movement);
    let terrain = world.resource::<Terrain>().as_clients_know_it();
    background::start(world, move || {
        let mut picture = Picture { character, ground: Vec::new(), water: Vec::new() };
        for (corners, is_water) in
            navmesh.lock().triangles_near(&terrain, &rules, point).into_iter().take(MAX_TRIANGLES)
        {
            let list = if is_water { &mut picture.water } else { &mut picture.ground };
            list.extend(corners.iter().flat_map(|corner| corner.to_array().map(wire::units)));
        }
        picture
    });
}

pub fn show(world: &mut World, Picture { character, ground, water }: Picture) {
    let view = NavmeshView { character: character.into(), navmesh: Some(Navmesh { ground, water }) };
    world.resource_mut::<Draft>().frame.navmeshes.push(view);
}
