//! What a client that has asked for a look behind the scenes is told.

use std::time::Duration;

use marchland_clock::Time;
use marchland_game::View;
use marchland_protocol::{Inspection, RegionStatus};
use marchland_replication::{Eye, Table};
use marchland_space::EntityId;

const NAVMESH_INTERVAL: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Inspector {
    /// As the client last had them.
    regions: Vec<RegionStatus>,
    navmesh_due: Time,
}

impl Inspector {
    pub fn wants_navmesh(&self, now: Time) -> bool {
        now >= self.navmesh_due
    }

    pub fn news(
        &mut self,
        table: &Table,
        (now, tick): (Time, u64),
        (character, eye): (EntityId, &Eye),
        view: &View,
    ) -> Option<Inspection> {
        let navmesh = table.navmesh_for(character).filter(|_| self.wants_navmesh(now)).cloned();
        navmesh.iter().for_each(|_| self.navmesh_due = now + NAVMESH_INTERVAL);
        let in_view = eye.layout.regions_in(eye.range(view));
        let regions = Vec::from_iter(in_view.map(|region| table.status_of(region, tick)));
        let handoffs = table.handoffs_seen_by(eye, view.distance);
        (regions != self.regions || !handoffs.is_empty() || navmesh.is_some()).then(|| {
            self.regions.clone_from(&regions);
            Inspection { regions, handoffs, navmesh }
        })
    }
}
