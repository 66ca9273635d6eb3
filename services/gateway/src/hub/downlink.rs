//! What a player has been sent, and so what its next message holds.

use std::time::Duration;

use marchland_clock::Time;
use marchland_protocol::{Error, ErrorCode, Inventory, OwnState, Update};
use marchland_replication::{Eye, Grid, MessageWriter, PersonalView, Table, Viewer};
use marchland_space::EntityId;

use crate::outlet::Outlet;

/// A client that has not caught up after this long is closed.
const MAX_STALL: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Downlink {
    pub viewer: Viewer,
    personal: PersonalView,
    own: Option<OwnState>,
    inventory: Option<Inventory>,
    last_notice: u64,
    stalled_since: Option<Time>,
}

impl Downlink {
    pub fn is_stalled(&self) -> bool {
        self.stalled_since.is_some()
    }

    /// Whether the client can take this tick's message. Once it has fallen behind, it gets nothing until
    /// it has read everything, and then a fresh view.
    pub fn keeps_up(&mut self, now: Time, outlet: &Outlet) -> Result<bool, Error> {
        if outlet.is_full() {
            self.stalled_since.get_or_insert(now);
        } else if outlet.is_drained() {
            self.stalled_since = None;
        }
        let Some(since) = self.stalled_since else { return Ok(true) };
        if now - since > MAX_STALL {
            return Err(Error::new(ErrorCode::TooSlow, "the client has stopped reading"));
        }
        self.viewer.skip();
        Ok(false)
    }

    /// Writes the view, and returns the private part. The character has no row while it is being looked for.
    pub fn compose(
        &mut self,
        character: EntityId,
        eye: &Eye,
        (table, grid): (&Table, &mut Grid),
        writer: &mut MessageWriter,
    ) -> Update {
        self.viewer.compose(grid, eye, writer);
        self.personal.compose(character, (table, grid), eye, writer);
        let mut update =
            Update { private_values: self.personal.confide(character, table), ..Update::default() };
        let row = table.row(character);
        if let Some(provisional) = row.and_then(|row| row.provisional.as_ref()) {
            update.own = news(&mut self.own, provisional.own.as_ref());
        }
        if let Some(durable) = row.and_then(|row| row.durable.as_ref()) {
            update.inventory = news(&mut self.inventory, durable.inventory.as_ref());
            update.notices =
                durable.notices.iter().filter(|notice| notice.number > self.last_notice).cloned().collect();
            self.last_notice = update.notices.last().map_or(self.last_notice, |notice| notice.number);
        }
        update
    }
}

/// `current`, unless it is what was sent last.
fn news<T: Clone + PartialEq>(sent: &mut Option<T>, current: Option<&T>) -> Option<T> {
    let news = current.filter(|&current| sent.as_ref() != Some(current))?;
    Some(sent.insert(news.clone()).clone())
}
