//! What entities, letters and regions' records have in common.

use std::collections::BTreeMap;

use bytes::Bytes;
use marchland_cluster_proto::Point;
use marchland_protocol as protocol;
use marchland_space::{EntityId, ObjectId, Vec2, at_ground_level, wire::vec3};
use marchland_value::codec;
use serde::Serialize;

use crate::v1;

/// Components or resources, by name.
#[derive(Default)]
pub struct Encoded(pub BTreeMap<String, Bytes>);

impl Encoded {
    pub fn add(&mut self, name: &str, data: impl Serialize) {
        self.0.insert(name.into(), codec::encode(&data).into());
    }

    pub fn add_some(&mut self, name: &str, data: Option<impl Serialize>) {
        data.into_iter().for_each(|data| self.add(name, data));
    }
}

pub fn id(bytes: &Bytes) -> Option<EntityId> {
    bytes.try_into().ok()
}

pub fn ids(all: &[Bytes]) -> Vec<EntityId> {
    all.iter().filter_map(id).collect()
}

pub fn point(point: Option<Point>) -> Vec2 {
    point.map_or(Vec2::ZERO, |point| Vec2::new(point.x, point.z))
}

pub fn object(object: Option<protocol::ObjectId>) -> ObjectId {
    object.unwrap_or_default().into()
}

pub fn hit(v1::Hit { source, damage, heal, stun, impulse }: v1::Hit) -> impl Serialize {
    let source = source.and_then(|it| {
        Some(fields! { id: id(&it.id)?, position: at_ground_level(point(it.position)), is_player: it.is_player })
    });
    fields! { source, damage, heal, stun, impulse: vec3(impulse) }
}

pub fn slot(v1::Origin { spawner, member, placement }: v1::Origin) -> impl Serialize {
    fields! { spawner, member, placement, prop: "", shape: 0 }
}

pub fn vacancy(v1::Vacancy { origin, due_at_millis }: v1::Vacancy) -> impl Serialize {
    fields! { slot: slot(origin.unwrap_or_default()), due_at_millis }
}

pub fn entrance(v1::Entrance { region, portal, slot, position }: v1::Entrance) -> impl Serialize {
    fields! { region, portal, slot, position: vec3(position) }
}

#[derive(Serialize)]
pub struct Offer {
    items: Vec<protocol::ItemStack>,
    version: u32,
    confirms: Option<u32>,
}

pub fn offer(v1::Stance { items, version, confirms }: v1::Stance) -> Offer {
    Offer { items, version, confirms }
}

/// The name that a field has now.
pub fn field(old: String) -> String {
    match old.as_str() {
        "speed" => format!("stat.{old}"),
        "mana" | "energy" => format!("resource.{old}"),
        _ => old,
    }
}
