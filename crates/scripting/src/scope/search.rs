//! Finds entities as the scope has left them: what the host finds, put right for the few that have changed.

use std::collections::{BTreeMap, BTreeSet};

use marchland_space::{EntityId, Vec2, Vec3Swizzles};

use super::{Handle, Scope};
use crate::{Field, Host, Place, Query};

/// For a declared query with no more members than this, a search by place looks at all of them. Otherwise it
/// looks at all that are near.
const FEW_MEMBERS: usize = 256;
/// This many distances cost as much as one unit of a budget.
const DISTANCES_PER_UNIT: usize = 32;

#[derive(Default)]
pub struct Memory {
    /// Those that may match other queries than the host believes, or have another parent.
    reshaped: BTreeSet<Handle>,
    moved: Vec<Handle>,
    /// By declared query, for a loop that searches again and again.
    positions: BTreeMap<usize, Vec<(Handle, Vec2)>>,
    /// What searches and writes have cost since it was last taken.
    pub(super) work: usize,
}

impl Memory {
    pub(super) fn note_write(&mut self, handle: Handle, field: &Field, came_or_went: bool) {
        if *field == Field::Position {
            self.moved.push(handle);
            self.forget_positions();
        } else if *field == Field::Parent || (came_or_went && field.shapes_queries()) {
            self.note_reshaped(handle);
        }
    }

    pub(super) fn note_reshaped(&mut self, handle: Handle) {
        self.reshaped.insert(handle);
        self.forget_positions();
    }

    pub(super) fn forget_positions(&mut self) {
        if !self.positions.is_empty() {
            self.positions.clear();
        }
    }
}

/// `declared` is the query's number, if it has one.
impl Scope {
    pub fn matches(&self, host: &dyn Host, handle: Handle, query: &Query) -> bool {
        self.exists(handle) && query.matches(|field| self.read(host, handle, field))
    }

    /// The region's own, by id.
    pub fn all(&mut self, host: &dyn Host, query: &Query, declared: Option<usize>) -> Vec<Handle> {
        let members = host.members(declared);
        self.slots.reserve(members.len());
        let mut found = Vec::from_iter(members.into_iter().map(|(id, place)| self.handle_at(id, place)));
        self.search.work += found.len() + self.search.reshaped.len();
        if declared.is_none() || !self.search.reshaped.is_empty() {
            found.extend(self.search.reshaped.iter().filter(|&&handle| self.is_here(handle)));
            let is_known = |handle| declared.is_some() && !self.search.reshaped.contains(&handle);
            found.retain(|&handle| is_known(handle) || self.matches(host, handle, query));
            self.sort_by_id(&mut found);
        }
        found
    }

    /// Ghosts too, each with the square of its distance on the ground plane. `visit` may return a lower such
    /// square to keep within from then on.
    pub fn near(
        &mut self,
        host: &mut dyn Host,
        (centre, radius): (Vec2, f32),
        query: &Query,
        declared: Option<usize>,
        mut visit: impl FnMut(&Self, Handle, f32) -> Option<f32>,
    ) {
        let fixtures = self.with_ghosts(host, Vec::new(), host.fixtures_near(centre, radius), query);
        let around;
        let candidates = match declared.filter(|_| host.count_members(declared) <= FEW_MEMBERS) {
            Some(number) => {
                if !self.search.positions.contains_key(&number) {
                    let members = self.all(host, query, declared);
                    let positions = self.with_ghosts(host, members, host.ghosts(), query);
                    self.search.positions.insert(number, positions);
                }
                self.search.work += self.search.positions[&number].len() / DISTANCES_PER_UNIT;
                &self.search.positions[&number]
            }
            None => {
                let mut own = Vec::from_iter(
                    host.near(centre, radius).into_iter().map(|(id, place)| self.handle_at(id, place)),
                );
                own.extend(
                    self.search
                        .moved
                        .iter()
                        .chain(&self.search.reshaped)
                        .filter(|&&handle| self.is_here(handle)),
                );
                self.search.work += own.len() + host.count_members(None) / DISTANCES_PER_UNIT;
                own.retain(|&handle| self.matches(host, handle, query));
                self.sort_by_id(&mut own);
                around = self.with_ghosts(host, own, host.ghosts(), query);
                &around
            }
        };
        let mut limit = radius * radius;
        for &(handle, point) in candidates.iter().chain(&fixtures) {
            let distance = point.distance_squared(centre);
            if distance <= limit {
                limit = visit(self, handle, distance).unwrap_or(limit);
            }
        }
    }

    /// By id.
    pub fn children(&mut self, host: &dyn Host, parent: Handle) -> Vec<Handle> {
        let id = self.id(parent);
        let mut found = Vec::from_iter(host.children(id).into_iter().map(|child| self.handle(host, child)));
        found.extend(&self.search.reshaped);
        self.search.work += found.len() / DISTANCES_PER_UNIT;
        found.retain(|&child| self.read(host, child, &Field::Parent).and_then(|it| it.entity()) == Some(id));
        self.sort_by_id(&mut found);
        found
    }

    /// What searches and writes have cost since the last call, in units of a budget.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.search.work)
    }

    fn with_ghosts(
        &mut self,
        host: &dyn Host,
        mut own: Vec<Handle>,
        ghosts: Vec<(EntityId, Place)>,
        query: &Query,
    ) -> Vec<(Handle, Vec2)> {
        let ghosts = Vec::from_iter(ghosts.into_iter().map(|(id, place)| self.handle_at(id, place)));
        self.search.work += ghosts.len();
        own.extend(ghosts.into_iter().filter(|&ghost| self.matches(host, ghost, query)));
        let point = |handle| Some((handle, self.read(host, handle, &Field::Position)?.vector()?.xz()));
        own.into_iter().filter_map(point).collect()
    }

    fn sort_by_id(&self, handles: &mut Vec<Handle>) {
        handles.sort_by_key(|&handle| self.id(handle));
        handles.dedup();
    }
}
