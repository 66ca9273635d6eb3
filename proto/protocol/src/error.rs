use std::{fmt, time::Duration};

use crate::{Error, ErrorCode};

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        use ErrorCode::{
            Busy, CoolingDown, Full, LimitExceeded, NotEnoughMana, NotEnoughResource, ShuttingDown, Stunned,
            TooSlow, Unavailable,
        };
        let retryable = matches!(
            code,
            Unavailable
                | TooSlow
                | LimitExceeded
                | ShuttingDown
                | Full
                | Busy
                | CoolingDown
                | NotEnoughMana
                | NotEnoughResource
                | Stunned
        );
        Self { code: code.into(), message: message.into(), retryable, retry_after: 0.0 }
    }

    /// The same request may succeed after this long.
    #[must_use]
    pub fn retry_in(self, wait: Duration) -> Self {
        Self { retryable: true, retry_after: wait.as_secs_f32(), ..self }
    }
}

impl ErrorCode {
    /// The name without its prefix, such as `TOO_FAR`.
    pub fn name(self) -> &'static str {
        self.as_str_name().trim_start_matches("ERROR_CODE_")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.code().name())
    }
}

impl std::error::Error for Error {}
