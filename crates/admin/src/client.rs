use std::{error::Error, iter, time::Duration};

use bytes::Bytes;
use marchland_game::Files;
use reqwest::{
    Method, StatusCode, Url,
    blocking::{Client, ClientBuilder},
    header,
};

use crate::{BACKUP, GAME, GameStatus, ROLLBACK, ROOT, game::Upload, refusal::Refusal};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For the largest backup on a slow link.
const TIMEOUT: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error("--url {0:?} is not a URL like http://HOST:7801")]
    Url(String),
    #[error("no answer from {0}: {1}")]
    Unreachable(String, String),
    #[error("{0} answered {1}; is that the --admin-listen address of a gateway, or of `dev`?")]
    Stranger(String, StatusCode),
    #[error("{0}")]
    Refused(String),
}

/// Blocks, so it needs no runtime.
pub struct AdminClient {
    http: Client,
    url: String,
    token: String,
}

impl AdminClient {
    /// Tries the token at once. A server that refuses a large upload may hang up before it can say why.
    pub fn connect(url: &str, token: &str) -> Result<Self, ClientError> {
        let parsed = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let is_plain = parsed.ok_or_else(|| ClientError::Url(url.into()))?.scheme() == "http";
        let http = http_client(is_plain).connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT).build();
        let http = http.map_err(|cause| unreachable(url, &cause))?;
        let client = Self { http, url: url.trim_end_matches('/').into(), token: token.trim().into() };
        client.request(Method::GET, ROOT, Bytes::new()).map(|_| client)
    }

    pub fn export(&self) -> Result<Bytes, ClientError> {
        self.request(Method::GET, BACKUP, Bytes::new())
    }

    pub fn import(&self, backup: Bytes) -> Result<(), ClientError> {
        self.request(Method::PUT, BACKUP, backup).map(drop)
    }

    pub fn game_status(&self) -> Result<GameStatus, ClientError> {
        self.about_the_game(Method::GET, GAME, Vec::new())
    }

    pub fn publish(&self, files: &Files) -> Result<GameStatus, ClientError> {
        self.about_the_game(
            Method::PUT,
            GAME,
            serde_json::to_vec(&Upload::of(files)).expect("it is all text"),
        )
    }

    pub fn roll_back(&self) -> Result<GameStatus, ClientError> {
        self.about_the_game(Method::POST, ROLLBACK, Vec::new())
    }

    fn about_the_game(&self, method: Method, path: &str, body: Vec<u8>) -> Result<GameStatus, ClientError> {
        let answer = self.request(method, path, body.into())?;
        serde_json::from_slice(&answer).map_err(|_| ClientError::Stranger(self.url.clone(), StatusCode::OK))
    }

    fn request(&self, method: Method, path: &str, body: Bytes) -> Result<Bytes, ClientError> {
        let media_type = if path == BACKUP { "application/octet-stream" } else { "application/json" };
        let request = self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token);
        let request = request.header(header::CONTENT_TYPE, media_type).body(body);
        let response = request.send().and_then(|response| Ok((response.status(), response.bytes()?)));
        match response.map_err(|cause| unreachable(&self.url, &cause))? {
            (status, body) if status.is_success() => Ok(body),
            (status, body) => Err(match serde_json::from_slice::<Refusal>(&body) {
                Ok(refusal) => ClientError::Refused(refusal.message),
                Err(_) => ClientError::Stranger(self.url.clone(), status),
            }),
        }
    }
}

/// Plain HTTP is for a server that is near: it takes no proxy, and works on a system that has no TLS roots.
pub fn http_client(is_plain: bool) -> ClientBuilder {
    if is_plain { Client::builder().no_proxy().tls_certs_only([]) } else { Client::builder() }
}

/// Only the innermost cause says anything.
fn unreachable(url: &str, error: &(dyn Error + 'static)) -> ClientError {
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    ClientError::Unreachable(url.into(), cause.to_string())
}
