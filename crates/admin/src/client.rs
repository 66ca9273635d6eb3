use std::{error::Error, io::Read, iter, time::Duration};

use bytes::Bytes;
use reqwest::{
    Method, StatusCode, Url,
    blocking::{Body, Client, ClientBuilder, RequestBuilder, Response},
    header,
};

use serde::{Serialize, de::DeserializeOwned};

use crate::{ROOT, refusal::Refusal};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// For the largest backup on a slow link.
const TIMEOUT: Duration = Duration::from_hours(24);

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
    #[error("{0}")]
    Failed(String),
}

impl ClientError {
    /// Whether the request may have had its effect all the same.
    pub fn leaves_it_open(&self) -> bool {
        !matches!(self, Self::Refused(_) | Self::Url(_))
    }
}

/// Blocks, so it needs no runtime.
pub struct AdminClient {
    http: Client,
    url: Url,
    token: String,
}

/// One that is yet to be sent.
#[must_use]
pub struct Call<'a> {
    client: &'a AdminClient,
    request: RequestBuilder,
}

impl AdminClient {
    /// Tries the token at once. A server that refuses a large upload may hang up before it can say why.
    pub fn connect(url: &str, token: &str) -> Result<Self, ClientError> {
        let parsed = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = parsed.ok_or_else(|| ClientError::Url(url.into()))?;
        let http =
            http_client(url.scheme() == "http").connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT).build();
        let client =
            Self { http: http.map_err(|cause| unreachable(&url, &cause))?, url, token: token.trim().into() };
        client.call(Method::GET, &["token"], &[]).bytes().map(|_| client)
    }

    /// `path` is below the API's root. Its parts and the query may hold any text.
    pub fn call(&self, method: Method, path: &[&str], query: &[(&str, Option<String>)]) -> Call<'_> {
        let mut url = self.url.clone();
        url.path_segments_mut()
            .expect("an HTTP URL has a path")
            .pop_if_empty()
            .extend(ROOT.split('/').skip(1))
            .extend(path);
        for (name, value) in query.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
            url.query_pairs_mut().append_pair(name, value);
        }
        Call { client: self, request: self.http.request(method, url).bearer_auth(&self.token) }
    }
}

impl Call<'_> {
    pub fn with_json(self, body: &impl Serialize) -> Self {
        self.with("application/json", serde_json::to_vec(body).expect("requests are plain data"))
    }

    pub fn with(self, media_type: &str, body: impl Into<Body>) -> Self {
        Self { request: self.request.header(header::CONTENT_TYPE, media_type).body(body), ..self }
    }

    pub fn json<T: DeserializeOwned>(self) -> Result<T, ClientError> {
        let stranger = ClientError::Stranger(shown(&self.client.url), StatusCode::OK);
        serde_json::from_slice(&self.bytes()?).map_err(|_| stranger)
    }

    pub fn with_stream(self, body: impl Read + Send + 'static) -> Self {
        self.with("application/octet-stream", Body::new(body))
    }

    pub fn bytes(self) -> Result<Bytes, ClientError> {
        let url = &self.client.url;
        self.stream()?.bytes().map_err(|cause| unreachable(url, &cause))
    }

    /// The answer, to be read as it comes.
    pub fn stream(self) -> Result<Response, ClientError> {
        let url = &self.client.url;
        let response = self.request.send().map_err(|cause| unreachable(url, &cause))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(match serde_json::from_reader::<_, Refusal>(response) {
            Ok(refusal) if status.is_server_error() => ClientError::Failed(refusal.message),
            Ok(refusal) => ClientError::Refused(refusal.message),
            Err(_) => ClientError::Stranger(shown(url), status),
        })
    }
}

pub fn is_on_this_machine(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

/// Plain HTTP is for a server that is near: it takes no proxy, and works on a system that has no TLS roots.
pub fn http_client(is_plain: bool) -> ClientBuilder {
    if is_plain { Client::builder().no_proxy().tls_certs_only([]) } else { Client::builder() }
}

/// Only the innermost cause says anything.
fn unreachable(url: &Url, error: &(dyn Error + 'static)) -> ClientError {
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    ClientError::Unreachable(shown(url), cause.to_string())
}

fn shown(url: &Url) -> String {
    url.as_str().trim_end_matches('/').into()
}
