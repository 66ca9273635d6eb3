use std::{error::Error, iter, time::Duration};

use bytes::Bytes;
use reqwest::{
    Method, Url,
    blocking::{Client, ClientBuilder},
};

use crate::{BACKUP, ROOT, refusal::Refusal};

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
    Stranger(String, reqwest::StatusCode),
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

    fn request(&self, method: Method, path: &str, body: Bytes) -> Result<Bytes, ClientError> {
        let request =
            self.http.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token).body(body);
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
