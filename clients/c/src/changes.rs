//! What a message has done to the view, for a caller who cannot look into the replica.

use foldhash::HashMap;
use marchland_client_core::{ClientError, Entity, Replica, ViewChanges};
use marchland_protocol as protocol;
use marchland_space::{self as space, EntityId, Land, ObjectId, wire};
use slab::Slab;

use crate::messages::{
    ChangedValue, Changes, Chunk, ChunkObject, ChunkPlace, DescribedEntity, Failure, FailureKind,
    ObjectChange,
};

#[derive(Default)]
pub struct Handles {
    ids: Slab<EntityId>,
    by_id: HashMap<EntityId, u32>,
}

impl Handles {
    pub fn of(&self, id: EntityId) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    pub fn id(&self, handle: u32) -> Option<EntityId> {
        self.ids.get(handle as usize).copied()
    }

    pub fn describe(&mut self, view: ViewChanges, replica: &Replica) -> Changes {
        let left = Vec::from_iter(view.left.iter().filter_map(|entity| self.by_id.remove(&entity.id)));
        left.iter().for_each(|&handle| _ = self.ids.remove(handle as usize));
        // Before the newcomers have handles, since those come with all their values.
        let values = Vec::from_iter(view.values.into_iter().filter_map(|(id, name)| {
            Some(ChangedValue { handle: self.of(id)?, value: replica.value(id, &name).cloned(), name })
        }));
        let described = view.entered.iter().chain(&view.redescribed).filter_map(|&id| replica.entity(id));
        let entities = described.map(|entity| DescribedEntity {
            handle: *self.by_id.entry(entity.id).or_insert_with(|| self.ids.insert(entity.id) as u32),
            entity: Some(whole(entity, replica)),
        });
        let chunks = view.chunks_entered.iter().filter_map(|&place| replica.chunk(place));
        let objects = view.objects.iter().filter(|id| !view.chunks_entered.contains(&id.chunk));
        Changes {
            chunks_left: view.chunks_left.iter().map(|it| ChunkPlace { x: it.x, z: it.z }).collect(),
            chunks_entered: chunks.map(|it| unpacked(it, replica)).collect(),
            objects: objects
                .map(|&id| ObjectChange { id: Some(id.into()), depleted: replica.is_depleted(id) })
                .collect(),
            left,
            entities: entities.collect(),
            values,
            events: view.events,
            ..Changes::default()
        }
    }
}

fn whole(entity: &Entity, replica: &Replica) -> protocol::Entity {
    let Entity { id, description, pose, health, demeanour, mut values, collider, condition, .. } =
        entity.clone();
    values.extend(replica.private_values(id).clone());
    let (id, description, pose) = (id.into(), Some(description), Some(pose));
    protocol::Entity { id, description, pose, health, demeanour, values, collider, condition }
}

fn unpacked(chunk: &space::Chunk, replica: &Replica) -> Chunk {
    let objects = (0..).zip(&chunk.objects).filter(|(_, object)| object.is_there()).map(|(index, object)| {
        ChunkObject {
            index,
            r#type: object.kind as u32,
            position: wire::vector3(object.position),
            yaw: object.yaw,
            scale: object.scale,
            depleted: replica.is_depleted(ObjectId { chunk: chunk.position, index }),
        }
    });
    Chunk {
        x: chunk.position.x,
        z: chunk.position.z,
        heights: chunk.ground.heights().iter().map(|&it| it as f32 / wire::UNITS_PER_METRE).collect(),
        holes: chunk.ground.holes().into(),
        biome: chunk.biome,
        objects: objects.collect(),
        structures: chunk.structures.clone(),
        solids: chunk.solids.iter().map(|&it| it.into()).collect(),
        water_level: chunk.water_level,
        waters: chunk.waters.iter().map(|&it| it.into()).collect(),
    }
}

impl From<ClientError> for Failure {
    fn from(cause: ClientError) -> Self {
        let own = protocol::Error {
            message: cause.to_string(),
            retryable: cause.is_retryable(),
            ..Default::default()
        };
        let (kind, error) = match cause {
            ClientError::Goodbye(reason) => (FailureKind::Goodbye, reason),
            ClientError::BadMessage(_) => (FailureKind::BadMessage, own),
            _ => (FailureKind::Unreachable, own),
        };
        Self { kind: kind.into(), error: Some(error) }
    }
}
