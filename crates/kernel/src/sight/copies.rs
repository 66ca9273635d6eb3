//! A region's copies of its neighbours' [fixtures](crate::fixtures), which it saves.

use std::{collections::BTreeMap, sync::OnceLock};

use bytes::Bytes;
use marchland_space::{Built, EntityId, RegionId, Vec2, Vec3, Vec3Swizzles};
use marchland_value::{Fields, codec};
use serde::{Deserialize, Serialize};
use slab::Slab;

use super::GhostFields;

#[derive(Clone, Serialize, Deserialize)]
pub struct Copy {
    position: Vec3,
    pub(crate) built: Option<Built>,
    #[serde(with = "serde_bytes")]
    encoded: Vec<u8>,
    #[serde(skip)]
    decoded: OnceLock<Fields>,
}

impl Copy {
    /// `encoded` is as [`GhostFields`] reads it.
    pub(crate) fn new(position: Vec3, built: Option<Built>, encoded: Vec<u8>) -> Self {
        Self { position, built, encoded, decoded: OnceLock::new() }
    }

    pub fn fields(&self) -> &Fields {
        self.decoded
            .get_or_init(|| codec::decode::<GhostFields>(&self.encoded).map(|it| it.0).unwrap_or_default())
    }
}

#[derive(Default)]
pub struct Copies {
    slab: Slab<Copy>,
    /// By page and id, and then by owner. Letters from two owners come in no order, so each speaks only for its own copy.
    pages: BTreeMap<u8, BTreeMap<EntityId, BTreeMap<RegionId, usize>>>,
}

type Stored<C> = Vec<(EntityId, RegionId, C)>;

impl Copies {
    /// Its owner, and a number by which [`Self::at`] finds it during this tick.
    pub fn find(&self, id: EntityId) -> Option<(RegionId, usize)> {
        self.pages.get(&page_of(id))?.get(&id)?.first_key_value().map(|(&owner, &slot)| (owner, slot))
    }

    pub fn at(&self, slot: usize) -> &Copy {
        &self.slab[slot]
    }

    pub fn get(&self, id: EntityId) -> Option<&Copy> {
        self.find(id).map(|(_, slot)| self.at(slot))
    }

    /// On the ground plane, and in a fixed order.
    pub fn near(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = (EntityId, usize)> {
        let all =
            self.pages.values().flatten().filter_map(|(&id, owners)| Some((id, *owners.values().next()?)));
        all.filter(move |&(_, slot)| self.at(slot).position.xz().distance_squared(centre) <= radius * radius)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.pages.values().flat_map(BTreeMap::keys).copied()
    }

    /// Returns the page that has changed.
    pub(crate) fn set(&mut self, id: EntityId, owner: RegionId, copy: Option<Copy>) -> u8 {
        let page = self.pages.entry(page_of(id)).or_default();
        let mut owners = page.remove(&id).unwrap_or_default();
        owners.remove(&owner).map(|slot| self.slab.remove(slot));
        owners.extend(copy.map(|copy| (owner, self.slab.insert(copy))));
        page.extend((!owners.is_empty()).then_some((id, owners)));
        page_of(id)
    }

    /// One page or all. It is empty if they are.
    pub(crate) fn encode(&self, page: Option<u8>) -> Bytes {
        let all = self.pages.range(page.map_or(0..=u8::MAX, |page| page..=page)).flat_map(|(_, page)| page);
        let stored =
            Stored::from_iter(all.flat_map(|(&id, owners)| {
                owners.iter().map(move |(&owner, &slot)| (id, owner, self.at(slot)))
            }));
        if stored.is_empty() { Bytes::new() } else { codec::encode(&stored).into() }
    }

    /// Returns the pages that it had.
    pub(crate) fn restore(&mut self, encoded: &[u8]) -> Vec<u8> {
        let stored: Stored<Copy> = codec::decode(encoded).unwrap_or_default();
        stored.into_iter().map(|(id, owner, copy)| self.set(id, owner, Some(copy))).collect()
    }
}

/// Each page is a record, so that a change writes few copies.
fn page_of(id: EntityId) -> u8 {
    id.0.as_bytes()[15]
}
