use std::sync::Arc;

type Check = Arc<dyn Fn() -> Result<(), String> + Send + Sync>;

/// What must hold for a service to do its work.
#[derive(Clone, Default)]
pub struct Readiness {
    checks: Vec<Check>,
}

impl Readiness {
    /// `check` says why the service is not ready, if it is not.
    #[must_use]
    pub fn requiring(mut self, check: impl Fn() -> Result<(), String> + Send + Sync + 'static) -> Self {
        self.checks.push(Arc::new(check));
        self
    }

    /// Every reason, a line each.
    pub fn status(&self) -> Result<(), String> {
        let reasons: String =
            self.checks.iter().filter_map(|check| check().err()).map(|why| why + "\n").collect();
        if reasons.is_empty() { Ok(()) } else { Err(reasons) }
    }
}
