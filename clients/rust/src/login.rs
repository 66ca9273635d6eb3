use std::time::Duration;

use marchland_protocol::{ClientMessage, Hello};

/// Who logs in.
#[derive(Clone)]
pub struct Login {
    hello: Hello,
    pub(crate) detail: Detail,
    pub(crate) resume_for: Duration,
}

/// How much of each message a client decodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    Full,
    /// The replica stays empty. For load generators.
    PrivateOnly,
}

impl Login {
    /// A new guest with a new character.
    pub fn guest(name: impl Into<String>) -> Self {
        Self::new(Hello { name: name.into(), ..Hello::default() })
    }

    /// The character that an earlier welcome's token stands for.
    pub fn token(token: impl Into<String>) -> Self {
        Self::new(Hello { token: token.into(), ..Hello::default() })
    }

    /// The class of a new character.
    #[must_use]
    pub fn class(mut self, class: impl Into<String>) -> Self {
        self.hello.class = class.into();
        self
    }

    #[must_use]
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// How long the client tries to resume after a connection has ended: two minutes unless set. Zero
    /// turns resuming off.
    #[must_use]
    pub fn resume_for(self, resume_for: Duration) -> Self {
        Self { resume_for, ..self }
    }

    fn new(hello: Hello) -> Self {
        Self { hello, detail: Detail::Full, resume_for: Duration::from_secs(120) }
    }

    /// The first message of a connection, for those who bring their own transport.
    pub fn message(&self) -> ClientMessage {
        ClientMessage { hello: Some(self.hello.clone()), ..ClientMessage::default() }
    }
}

pub fn resume_message(resume_token: String) -> ClientMessage {
    ClientMessage { hello: Some(Hello { resume_token, ..Hello::default() }), ..ClientMessage::default() }
}
