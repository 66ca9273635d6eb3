//! What a client that has asked for a look behind the scenes is told.

use marchland_game::View;
use marchland_protocol::{Inspection, RegionStatus};
use marchland_replication::{Eye, Table};

#[derive(Default)]
pub struct Inspector {
    /// As the client last had them.
    regions: Vec<RegionStatus>,
}

impl Inspector {
    pub fn news(&mut self, table: &Table, tick: u64, eye: &Eye, view: &View) -> Option<Inspection> {
        let in_view = eye.layout.regions_in(eye.range(view));
        let regions = Vec::from_iter(in_view.map(|region| table.status_of(region, tick)));
        let handoffs = table.handoffs_seen_by(eye, view.distance);
        (regions != self.regions || !handoffs.is_empty()).then(|| {
            self.regions.clone_from(&regions);
            Inspection { regions, handoffs }
        })
    }
}
