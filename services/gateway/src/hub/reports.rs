//! Passes on where a client says that the entities are over which its player has authority.

use std::{collections::BTreeMap, time::Duration};

use marchland_clock::Time;
use marchland_cluster_proto::AuthorityReport;
use marchland_protocol::{Error, Report};
use marchland_replication::Table;
use marchland_space::{EntityId, wire};

use super::watchlist::Watchlist;
use crate::flood_guard::malformed;

/// How often an entity's region hears that the player is still there, if it hears nothing else.
const RENEWAL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Reports {
    /// Only for entities that are the player's to move, so it is as bounded as those are.
    latest: BTreeMap<EntityId, Report>,
    renewed_at: Time,
}

impl Reports {
    /// One for another's entity may have been sent just before a revocation, so it is dropped in silence.
    pub fn receive(&mut self, character: EntityId, report: Report, table: &Table) -> Result<(), Error> {
        let entity = EntityId::try_from(&report.entity).map_err(malformed)?;
        if !wire::vec3(report.position).is_finite() || !report.yaw.is_finite() {
            return Err(malformed("a report holds a number that is not finite"));
        }
        if table.row(entity).is_some_and(|row| row.is_moved_by(character)) {
            self.latest.insert(entity, report);
        }
        Ok(())
    }

    pub fn pass_on(&mut self, now: Time, character: EntityId, table: &Table, watchlist: &mut Watchlist) {
        let renews = now - self.renewed_at >= RENEWAL_INTERVAL;
        if !renews && self.latest.is_empty() {
            return;
        }
        self.renewed_at = if renews { now } else { self.renewed_at };
        for row in table.rows_concerning(character).filter(|row| row.is_moved_by(character)) {
            let renewal = || renews.then(|| Report { entity: row.id.into(), ..Report::default() });
            if let Some((region, report)) = row.region().zip(self.latest.remove(&row.id).or_else(renewal)) {
                watchlist.report(
                    now,
                    region,
                    AuthorityReport { character: character.into(), report: Some(report) },
                );
            }
        }
        self.latest.clear();
    }
}
