//! Reads back what the ledger has on one subject.

use marchland_cluster_proto::{LedgerEntry, LedgerLine};
use marchland_space::EntityId;
use marchland_store::Query;

use super::subjects;
use crate::{Error, WorldStore, schema};

const ENTRIES_PER_READ: usize = 100;
/// A search for a rare item ends here, and says where to go on.
const MAX_ENTRIES: usize = 5000;

pub struct HistoryQuery {
    /// A keeper, or an instance of an item.
    pub subject: EntityId,
    pub item: Option<String>,
    /// From an earlier answer.
    pub before: Option<String>,
    /// The commit that reaches it is still told whole.
    pub limit: usize,
}

#[derive(Default)]
pub struct History {
    /// Each with its region. The latest is first.
    pub lines: Vec<(String, LedgerLine)>,
    /// Present if there are older entries.
    pub before: Option<String>,
}

impl WorldStore {
    pub async fn history(&self, query: &HistoryQuery) -> Result<History, Error> {
        let [index] = self.read([Query::Table(schema::history(query.subject))]).await?;
        let keys = index.into_iter().rev().map(|(key, _)| key);
        let keys = Vec::from_iter(keys.filter(|key| query.before.as_ref().is_none_or(|before| key < before)));
        let (mut history, mut told) = (History::default(), 0);
        for page in keys.chunks(ENTRIES_PER_READ) {
            let cells = Vec::from_iter(page.iter().map(|key| Query::Cell(schema::ledger_entry(key))));
            for answer in self.store.read(&cells).await?.answers {
                if told > 0 && (history.lines.len() >= query.limit || told == MAX_ENTRIES) {
                    return Ok(History { before: Some(keys[told - 1].clone()), ..history });
                }
                let LedgerEntry { region, lines, .. } = schema::message(&answer)?.unwrap_or_default();
                let wanted = lines.into_iter().rev().filter(|line| query.wants(line));
                history.lines.extend(wanted.map(|line| (region.clone(), line)));
                told += 1;
            }
        }
        Ok(history)
    }
}

impl HistoryQuery {
    fn wants(&self, line: &LedgerLine) -> bool {
        let is_the_item = |item: &String| line.items.as_ref().is_some_and(|items| items.item == *item);
        subjects(line).any(|subject| subject == self.subject) && self.item.as_ref().is_none_or(is_the_item)
    }
}
