//! A region that its runner lends to a worker for the length of each half of a tick.

use std::ops::{Deref, DerefMut};

use marchland_kernel::region::Region;

use crate::workers::{Hung, Priority, Workers, supervise};

pub struct Lendable(Option<Box<Region>>);

impl Lendable {
    pub fn new(region: Region) -> Self {
        Self(Some(Box::new(region)))
    }

    /// If it hangs, the region is gone.
    pub async fn lend<T: Send + 'static>(
        &mut self,
        workers: &dyn Workers,
        priority: Priority,
        work: impl FnOnce(&mut Region) -> T + Send + 'static,
    ) -> Result<T, Hung> {
        let (allowance, mut region) = (self.allowance(), self.0.take().ok_or(Hung)?);
        let scripts = marchland_scripts::kill_switch(&region);
        let (outcome, region) = supervise(
            workers,
            priority,
            allowance,
            || scripts.as_ref()?.running_call(),
            move || (work(&mut region), region),
        )
        .await?;
        self.0 = Some(region);
        Ok(outcome)
    }
}

impl Deref for Lendable {
    type Target = Region;

    fn deref(&self) -> &Region {
        self.0.as_ref().expect("a runner ends when its region hangs")
    }
}

impl DerefMut for Lendable {
    fn deref_mut(&mut self) -> &mut Region {
        self.0.as_mut().expect("a runner ends when its region hangs")
    }
}
