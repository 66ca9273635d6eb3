//! Exports, imports and audits. A gateway does one at a time, and says how far it has come.

use std::sync::{Arc, Mutex};

use marchland_durability::Contents;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Answer, refusal::Refusal};

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    /// `export`, `import` or `audit`.
    pub task: String,
    /// How many stored records, accounts, names and the like it has been through.
    pub records: u64,
    /// Of the backup so far.
    pub bytes: u64,
}

#[derive(Clone, Default)]
pub struct OneAtATime(Arc<Mutex<Option<Progress>>>);

/// The next may begin once this is dropped.
pub struct Turn(OneAtATime);

impl OneAtATime {
    pub fn begin(&self, task: &str) -> Answer<Turn> {
        match &mut *self.0.lock().unwrap() {
            Some(other) => Err(Refusal::busy(&format!("an {} is under way", other.task))),
            free => {
                *free = Some(Progress { task: task.into(), records: 0, bytes: 0 });
                Ok(Turn(self.clone()))
            }
        }
    }

    pub fn progress(&self) -> Option<Progress> {
        self.0.lock().unwrap().clone()
    }
}

impl Turn {
    pub fn report(&self, contents: &Contents) {
        if let Some(progress) = &mut *self.0.0.lock().unwrap() {
            (progress.records, progress.bytes) = (contents.cells, contents.bytes);
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *self.0.0.lock().unwrap() = None;
    }
}
