//! Reads from `INFO` which replicas a server has.

use redis::{RedisError, aio::MultiplexedConnection, cmd};

use super::settings;

pub type Address = (String, u16);

/// A primary's own account of its replicas.
#[derive(Clone, Default, PartialEq)]
pub struct Roster {
    pub connected: usize,
    /// The host and port of each that has caught up.
    pub online: Vec<Address>,
    /// Changes whenever one disconnects, even if another takes its place.
    pub departures: usize,
}

/// What `INFO` says of replication.
pub struct Replication(pub String);

impl Replication {
    pub async fn of(connection: &mut MultiplexedConnection) -> Result<Self, RedisError> {
        cmd("INFO").query_async(connection).await.map(Self)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        settings::info_field(&self.0, name)
    }

    /// `None` if the server is no primary.
    pub fn roster(&self) -> Option<Roster> {
        let number = |name| self.field(name).and_then(|it| it.parse::<usize>().ok()).unwrap_or(0);
        let online = |line: &str| {
            let (host, rest) = line.strip_prefix("slave")?.split_once(":ip=")?.1.split_once(",port=")?;
            Some((host.to_owned(), rest.split_once(",state=online")?.0.parse().ok()?))
        };
        let connected = number("connected_slaves");
        (self.field("role") == Some("master")).then(|| Roster {
            connected,
            online: self.0.lines().filter_map(online).collect(),
            departures: (number("sync_full") + number("sync_partial_ok")).wrapping_sub(connected),
        })
    }
}
