//! Finds out whether a letter is what crashes a region.
//!
//! After a crash, the letters that were not yet committed are applied one at a time, each only once the
//! region has shown that it can tick and commit without it. So a region that crashes by itself blames none.

/// How many crashes it takes, each with only that letter in play.
const STRIKES: u32 = 3;

#[derive(Default)]
pub struct Quarantine {
    /// The last letter that had been applied at a crash.
    last_suspect: u64,
    /// A letter's number, and its strikes.
    accused: (u64, u32),
}

impl Quarantine {
    /// How many letters may follow `applied` in this tick. `is_settled` says that a commit has landed since
    /// the load, and none is in flight.
    pub fn letters_allowed(&self, applied: u64, is_settled: bool) -> usize {
        if applied < self.last_suspect { usize::from(is_settled) } else { usize::MAX }
    }

    /// A suspect comes from the store only, where it may have been set aside since its copy was sent.
    pub fn trusts_copy(&self, number: u64) -> bool {
        number > self.last_suspect
    }

    pub fn note_crash(&mut self, committed: u64, applied: u64) {
        if applied == committed + 1 && applied <= self.last_suspect {
            let (number, strikes) = self.accused;
            self.accused = (applied, if number == applied { strikes + 1 } else { 1 });
        }
        self.last_suspect = self.last_suspect.max(applied);
    }

    /// The letter to set aside, if there is one.
    pub fn convicted(&self) -> Option<u64> {
        (self.accused.1 >= STRIKES).then_some(self.accused.0)
    }
}
