//! Finds the few rows that each client must consider one by one.

use std::collections::{BTreeMap, BTreeSet};

use marchland_game::{MIN_GHOST_MARGIN_METRES, View};
use marchland_protocol::Event;
use marchland_space::{EntityId, RegionId};

use super::{Row, Table};
use crate::{Eye, grid::Grid};

#[derive(Default)]
pub struct Concerns {
    by_character: BTreeMap<EntityId, BTreeSet<usize>>,
    /// Those with rules of their own that anyone may see, by source, so that they cost only the clients that are near.
    of_all: BTreeMap<RegionId, BTreeSet<usize>>,
}

impl Concerns {
    pub fn list(&mut self, key: usize, row: &Row) {
        row.concerned()
            .into_iter()
            .for_each(|character| _ = self.by_character.entry(character).or_default().insert(key));
        if row.has_own_rules() && !row.is_restricted() {
            self.of_all.entry(row.source).or_default().insert(key);
        }
    }

    pub fn unlist(&mut self, key: usize, row: &Row) {
        for character in row.concerned() {
            if self.by_character.get_mut(&character).is_some_and(|keys| keys.remove(&key) && keys.is_empty())
            {
                self.by_character.remove(&character);
            }
        }
        if self.of_all.get_mut(&row.source).is_some_and(|keys| keys.remove(&key) && keys.is_empty()) {
            self.of_all.remove(&row.source);
        }
    }
}

impl Table {
    /// Those that its player owns or moves, or sees when others do not.
    pub fn rows_concerning(&self, character: EntityId) -> impl Iterator<Item = &Row> {
        self.concerns.by_character.get(&character).into_iter().flatten().map(|&key| &self.rows[key])
    }

    /// Some may come twice.
    pub(crate) fn rows_with_own_rules(
        &self,
        character: EntityId,
        eye: &Eye,
        view: &View,
    ) -> impl Iterator<Item = &Row> {
        let of_all = &self.concerns.of_all;
        let near = (!of_all.is_empty())
            .then(|| eye.layout.regions_in(eye.range(view).grown(MIN_GHOST_MARGIN_METRES)));
        let keys = near.into_iter().flatten().filter_map(|region| of_all.get(&region)).flatten();
        let rows = keys.map(|&key| &self.rows[key]).chain(self.rows_concerning(character));
        rows.filter(|row| row.has_own_rules())
    }

    /// Of the tick that was settled last, each with its subject.
    pub(crate) fn personal_events(&self) -> &[(EntityId, Event)] {
        &self.personal_events
    }

    /// An event is seen by those who see its subject, and names no restricted entity besides.
    pub(super) fn route_events(&mut self, grid: &mut Grid) {
        self.personal_events.clear();
        for (zone, mut placed) in self.events.drain(..) {
            let row =
                |id: &bytes::Bytes| self.by_id.get(&EntityId::try_from(id).ok()?).map(|&key| &self.rows[key]);
            let Some((subject, event)) =
                placed.event.as_mut().and_then(|event| Some((row(&event.subject)?, event)))
            else {
                continue;
            };
            if row(&event.other).is_some_and(Row::is_restricted) {
                event.other.clear();
            }
            match subject.has_own_rules() {
                true => self.personal_events.extend(placed.event.map(|event| (subject.id, event))),
                false => grid.announce(zone, placed),
            }
        }
    }
}
