//! What a gateway would know of entities, from regions' frames.

use std::collections::BTreeMap;

use marchland_cluster_proto::{Durable, Frame, Spawn};
use marchland_protocol::{EntityKind, Value};
use marchland_space::{EntityId, RegionId};

#[derive(Default)]
pub struct Replica {
    slots: BTreeMap<(RegionId, u32), EntityId>,
    entities: BTreeMap<EntityId, Spawn>,
}

impl Replica {
    /// Returns the news for each player of what has been saved.
    pub fn apply(&mut self, region: RegionId, frame: Frame) -> Vec<(EntityId, Durable)> {
        let mut news = Vec::new();
        frame.despawns.iter().flat_map(EntityId::try_from).for_each(|id| _ = self.entities.remove(&id));
        for mut spawn in frame.spawns {
            let Some(id) = spawn.entity.as_ref().and_then(|it| EntityId::try_from(&it.id).ok()) else {
                continue;
            };
            news.extend(spawn.durable.take().map(|durable| (id, *durable)));
            self.slots.insert((region, spawn.slot), id);
            self.entities.insert(id, spawn);
        }
        for update in frame.values {
            let Some(spawn) = self.slots.get(&(region, update.slot)).and_then(|id| self.entities.get_mut(id))
            else {
                continue;
            };
            let values = match update.is_private {
                true => &mut spawn.audience.get_or_insert_default().private_values,
                false => &mut spawn.entity.get_or_insert_default().values,
            };
            values.remove(&update.name);
            values.extend(update.value.map(|value| (update.name, value)));
        }
        news.extend(
            frame
                .privates
                .into_iter()
                .filter_map(|it| Some((*self.slots.get(&(region, it.slot))?, *it.durable?))),
        );
        news
    }

    pub fn value(&self, player: EntityId, id: EntityId, name: &str) -> Option<&Value> {
        let Spawn { entity, audience, .. } = self.entities.get(&id)?;
        let (entity, is_player) = (entity.as_ref()?, |id| EntityId::try_from(id) == Ok(player));
        if audience.as_ref().is_some_and(|it| it.restricted && !it.only_for.iter().any(is_player)) {
            return None;
        }
        let description = entity.description.as_ref()?;
        let ties = audience.as_ref().and_then(|it| it.ties.as_ref()).or(description.ties.as_deref());
        let is_owner = if description.kind() == EntityKind::Player {
            id == player
        } else {
            ties.is_some_and(|it| is_player(&it.owner))
        };
        entity.values.get(name).or_else(|| audience.as_ref().filter(|_| is_owner)?.private_values.get(name))
    }
}
