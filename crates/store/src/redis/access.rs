//! How a process proves itself to Redis, and whom it trusts to be Redis.

use std::{fs, path::PathBuf, time::Duration};

use redis::{
    AsyncConnectionConfig, Client, ClientTlsConfig, ConnectionInfo, RedisResult, TlsCertificates,
    aio::MultiplexedConnection, io::tcp::TcpSettings,
};

/// It has no `Debug`, so that no secret can reach a log. What it leaves out is taken from the URL.
#[derive(Clone, Default)]
pub struct RedisAccess {
    pub user: Option<String>,
    pub password: Option<String>,
    pub sentinel_password: Option<String>,
    /// Instead of the system's. These PEM files are read at each connection, so they can be renewed in place.
    pub roots: Option<PathBuf>,
    pub certificate_and_key: Option<(PathBuf, PathBuf)>,
}

impl RedisAccess {
    /// Sentinels have logins of their own, and the same certificates.
    pub(super) fn for_sentinels(&self) -> Self {
        Self { user: None, password: self.sentinel_password.clone(), ..self.clone() }
    }

    pub(super) async fn connect(
        &self,
        server: &ConnectionInfo,
        patience: Duration,
    ) -> RedisResult<MultiplexedConnection> {
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(Some(patience));
        let server = server.clone().set_tcp_settings(TcpSettings::default().set_nodelay(true));
        self.client(&server)?.get_multiplexed_async_connection_with_config(&config).await
    }

    pub(super) fn client(&self, server: &ConnectionInfo) -> RedisResult<Client> {
        let mut login = server.redis_settings().clone();
        if let Some(user) = &self.user {
            login = login.set_username(user);
        }
        if let Some(password) = &self.password {
            login = login.set_password(password);
        }
        let server = server.clone().set_redis_settings(login);
        let client_tls = match &self.certificate_and_key {
            Some((cert, key)) => {
                Some(ClientTlsConfig { client_cert: fs::read(cert)?, client_key: fs::read(key)? })
            }
            None if self.roots.is_none() => return Client::open(server),
            None => None,
        };
        let root_cert = self.roots.as_ref().map(fs::read).transpose()?;
        Client::build_with_tls(server, TlsCertificates { client_tls, root_cert })
    }
}
