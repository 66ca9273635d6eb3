//! The seam to the backend.

use std::{error::Error, iter};

use async_trait::async_trait;
use reqwest::{Client, Url, header::CONTENT_TYPE, redirect::Policy};

use crate::Webhook;

/// Of an answer. No more is read.
const MAX_ANSWER_BYTES: usize = 64 << 10;

#[async_trait]
pub trait Endpoint: Send + Sync {
    /// Returns the body of an answer that is a success, or else what went wrong. It may take for ever.
    async fn deliver(&self, webhook: Webhook) -> Result<Vec<u8>, String>;
}

pub struct HttpEndpoint {
    client: Client,
    url: Url,
}

impl HttpEndpoint {
    pub fn new(url: &str) -> Result<Self, String> {
        let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
        let url = url.ok_or("it is not a URL like https://HOST/PATH")?;
        // As for the admin API, plain HTTP is for a server that is near.
        let client = if url.scheme() == "http" {
            Client::builder().no_proxy().tls_certs_only([])
        } else {
            Client::builder()
        };
        // Only the operator chooses where posts go.
        Ok(Self { client: client.redirect(Policy::none()).build().map_err(innermost)?, url })
    }
}

#[async_trait]
impl Endpoint for HttpEndpoint {
    async fn deliver(&self, Webhook { id, timestamp, signature, body }: Webhook) -> Result<Vec<u8>, String> {
        let request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json").body(body);
        let request = request
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", signature);
        let (mut response, mut answer) = (request.send().await.map_err(innermost)?, Vec::new());
        if !response.status().is_success() {
            return Err(format!("the backend answered {}", response.status()));
        }
        while answer.len() <= MAX_ANSWER_BYTES
            && let Some(chunk) = response.chunk().await.map_err(innermost)?
        {
            answer.extend(chunk);
        }
        Ok(answer)
    }
}

/// Without the URL, which may hold a secret.
fn innermost(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
