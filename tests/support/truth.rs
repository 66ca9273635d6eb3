//! Holds a replica against what the store says, once nothing but NPCs and bodies is changing.

use std::collections::BTreeMap;

use marchland_client::Session;
use marchland_cluster_proto::EntityRecord;
use marchland_protocol::EntityKind;
use marchland_space::{EntityId, Land, Vec3Swizzles, wire};

use super::{cluster::Cluster, games::component, player::Player};

/// How far outside its chunk an entity may be and still count as in it.
const STICKINESS: f32 = 2.0;

pub async fn check_replica(player: &Player, cluster: &Cluster) {
    let zone = player.session(|session| session.replica().layout().zone);
    let saved = cluster.saved_entities_by_zone().await.into_iter().filter(|(other, _)| *other == zone);
    let saved = Vec::from_iter(saved.map(|(_, entity)| entity));
    let truth: BTreeMap<EntityId, &EntityRecord> =
        saved.iter().map(|it| ((&it.id).try_into().unwrap(), it)).collect();
    assert_eq!(truth.len(), saved.len(), "an entity is saved twice");
    player.session(|session| {
        truth.iter().for_each(|(&id, record)| check_entity(session, id, record));
        // Any other may be inside a letter just now.
        for entity in session
            .replica()
            .entities()
            .filter(|it| matches!(it.kind(), EntityKind::Player | EntityKind::GroundItem))
        {
            assert!(truth.contains_key(&entity.id), "{entity:?} is shown, but is not there");
        }
        for (object, _) in session.replica().objects_near(session.position().xz(), 1000.0) {
            assert_eq!(session.replica().is_depleted(object), truth.contains_key(&object.entity_id(zone)));
        }
    });
}

fn check_entity(session: &Session, id: EntityId, record: &EntityRecord) {
    let (position, chunk) = (wire::vec3(record.position), session.replica().layout().chunk_size);
    let (distance, view) = (
        (position - session.position()).xz().abs().max_element(),
        session.welcome().view_distance as f32 * chunk,
    );
    let leeway = if record.kind() == EntityKind::Body || !record.fields.is_empty() { 6.0 } else { 30.0 };
    match (session.replica().entity(id), record.kind()) {
        (None, EntityKind::Object) => {}
        // It has walked on since it was saved: for up to five seconds, if it only roams.
        (seen, EntityKind::Npc | EntityKind::Enemy | EntityKind::Boss | EntityKind::Body) => assert!(
            seen.map_or(distance > view - leeway, |it| it.position().distance(position) < leeway),
            "NPC {id}"
        ),
        (None, _) => assert!(distance > view - STICKINESS, "{id} is missing, {distance} m away"),
        (Some(seen), _) => {
            assert!(distance < view * 1.1 + chunk + STICKINESS, "{id} is shown {distance} m away");
            assert_eq!(seen.pose, wire::pose(position, record.yaw));
            assert_eq!(
                seen.health.map_or(0, |health| health.current),
                component(record, "health").unwrap_or(0.0_f32).ceil() as u32
            );
        }
    }
}
