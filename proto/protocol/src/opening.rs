//! The first message of a connection.

use crate::{ClientMessage, Hello, RosterRequest};

impl From<Hello> for ClientMessage {
    fn from(hello: Hello) -> Self {
        Self { hello: Some(hello), ..Self::default() }
    }
}

impl From<RosterRequest> for ClientMessage {
    fn from(request: RosterRequest) -> Self {
        Self { roster_request: Some(request), ..Self::default() }
    }
}
