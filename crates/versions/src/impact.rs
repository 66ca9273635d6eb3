//! What a version would do to what is stored, as far as a look at the running world can tell.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use marchland_durability::{Error, StoredEntity};
use marchland_game::{Game, shared};
use marchland_kernel::{
    proto::{EntityRecord, names},
    reshape::rise_of,
};
use marchland_space::{RegionId, Vec3Swizzles, ZoneId, wire};
use marchland_worldgen::{Difference, Generator};

use crate::Versions;

#[derive(Default)]
pub struct Impact {
    /// Of the ground.
    pub changes: Vec<Difference>,
    /// How many entities, by zone, kind and fate.
    pub displaced: BTreeMap<(String, &'static str, Fate), u64>,
    /// How many things would have an id that the game does not define, by their kind and that id.
    pub orphans: BTreeMap<(&'static str, String), u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Raised,
    Lowered,
    MovedInside,
    MovedToStart,
    Removed,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Raised => "raised",
            Self::Lowered => "lowered",
            Self::MovedInside => "moved_inside",
            Self::MovedToStart => "moved_to_start_zone",
            Self::Removed => "removed",
        }
    }
}

impl Versions {
    pub(crate) async fn impact(&self, game: &Arc<Game>, changes: Vec<Difference>) -> Result<Impact, Error> {
        let (finders, mut impact) =
            (self.engine.orphan_finders(game), Impact { changes, ..Impact::default() });
        let (mut generators, mut orphans) = (BTreeMap::new(), BTreeSet::new());
        self.store
            .each_entity(|StoredEntity { region, record, is_page }| {
                orphans.extend(
                    finders.iter().flat_map(|find| find(record)).map(|orphan| (orphan, record.id.to_vec())),
                );
                let region = region
                    .filter(|it| !is_page && !impact.changes.is_empty() && !shared::is_their_zone(it.zone));
                if let Some((region, fate)) =
                    region.and_then(|it| Some((it, fate_of(game, &mut generators, it, record)?)))
                {
                    let key = (region.zone.name.to_string(), names::entity_kind(record.kind()), fate);
                    *impact.displaced.entry(key).or_default() += 1;
                }
            })
            .await?;
        orphans.into_iter().for_each(|(orphan, _)| *impact.orphans.entry(orphan).or_default() += 1);
        let is_undefined = |item: &String| !game.items.contains_key(game.renames.present("items", item));
        let items =
            self.store.stock().await?.into_iter().filter(|(item, count)| *count > 0 && is_undefined(item));
        impact.orphans.extend(items.map(|(item, count)| (("item", item), count)));
        Ok(impact)
    }
}

fn fate_of(
    game: &Arc<Game>,
    generators: &mut BTreeMap<ZoneId, Option<Generator>>,
    region: RegionId,
    record: &EntityRecord,
) -> Option<Fate> {
    let make = || Generator::new(game, game.present_zone(region.zone)?.1.zone);
    let point = wire::vec3(record.position).xz();
    Some(match generators.entry(region.zone).or_insert_with(make) {
        _ if !game.has_region(region) && record.is_left_behind() => Fate::Removed,
        None => Fate::MovedToStart,
        Some(land) if !land.layout().bounds.contains(point) => Fate::MovedInside,
        Some(land) if rise_of(record, land.on_ground(point).y)? > 0.0 => Fate::Raised,
        Some(_) => Fate::Lowered,
    })
}
