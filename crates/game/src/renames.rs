//! What `was` says: the ids under which things may still be stored.

use std::collections::BTreeMap;

/// By table, the present id for each former one.
#[derive(Clone, Debug, Default)]
pub struct Renames(pub(crate) BTreeMap<String, BTreeMap<String, String>>);

impl Renames {
    /// `None` if it has not been renamed.
    pub fn get(&self, table: &str, former: &str) -> Option<&str> {
        self.0.get(table)?.get(former).map(String::as_str)
    }

    pub fn present<'a>(&'a self, table: &str, id: &'a str) -> &'a str {
        self.get(table, id).unwrap_or(id)
    }

    pub fn apply(&self, table: &str, id: &mut String) {
        if let Some(present) = self.get(table, id) {
            present.clone_into(id);
        }
    }
}
