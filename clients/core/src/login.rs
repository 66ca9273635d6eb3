use std::time::Duration;

use marchland_protocol::{ClientMessage, Hello};
use marchland_space::EntityId;

/// Who logs in.
#[derive(Clone)]
pub struct Login {
    hello: Hello,
    #[doc(hidden)]
    pub detail: Detail,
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
    /// A new guest with a new character. Names are unique; with an empty one, the server makes one up.
    pub fn guest(name: impl Into<String>) -> Self {
        Self::new().name(name)
    }

    /// The account of a JWT, or of a guest's token from an earlier welcome.
    pub fn token(token: impl Into<String>) -> Self {
        let mut login = Self::new();
        login.hello.token = token.into();
        login
    }

    /// Which of the account's characters to play, if not the last.
    #[must_use]
    pub fn character(mut self, character: EntityId) -> Self {
        self.hello.character = character.into();
        self
    }

    /// The name of the character that is made if the account has none.
    #[must_use]
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.hello.name = name.into();
        self
    }

    /// The class of that character.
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

    fn new() -> Self {
        Self { hello: Hello::default(), detail: Detail::Full, resume_for: Duration::from_secs(120) }
    }

    /// The first message of a connection, for those who bring their own transport.
    pub fn message(&self) -> ClientMessage {
        self.hello.clone().into()
    }
}

impl From<Hello> for Login {
    fn from(hello: Hello) -> Self {
        Self { hello, ..Self::new() }
    }
}

pub fn resume_message(resume_token: String) -> ClientMessage {
    let mut login = Login::new();
    login.hello.resume_token = resume_token;
    login.hello.into()
}
