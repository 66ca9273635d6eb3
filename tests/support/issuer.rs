//! Signs tokens, and publishes a JWKS on loopback.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    routing::get,
};
use jsonwebtoken::{Algorithm, EncodingKey, Header, encode, get_current_timestamp, jwk::Jwk};
use rand_chacha::{ChaCha20Rng, rand_core::SeedableRng};
use rcgen::KeyPair;
use rsa::{
    PrivateKey,
    pkcs1::{EncodeRsaPrivateKey, LineEnding},
    pkcs8::EncodePublicKey,
};
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::watch};
use tokio_util::task::AbortOnDropHandle;

/// With one of the flags that name keys, these make a gateway take [`claims`].
pub const JWT_FLAGS: &str = "--auth jwt --jwt-issuer https://id.example.com --jwt-audience game";

pub fn claims(subject: &str) -> Value {
    json!({ "iss": "https://id.example.com", "aud": "game", "sub": subject, "exp": get_current_timestamp() + 600 })
}

pub struct Signer {
    pub header: Header,
    key: EncodingKey,
    /// Empty for a secret.
    pub public_pem: String,
}

impl Signer {
    pub fn hs256(secret: &str) -> Self {
        Self::new(Algorithm::HS256, None, EncodingKey::from_secret(secret.as_bytes()).unwrap(), String::new())
    }

    pub fn es256(id: &str) -> Self {
        let pair = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let key = EncodingKey::from_ec_pem(pair.serialize_pem().as_bytes()).unwrap();
        Self::new(Algorithm::ES256, Some(id), key, pair.public_key_pem())
    }

    pub fn rs256(id: &str) -> Self {
        Self::rsa(id, 2048)
    }

    pub fn rsa(id: &str, bits: usize) -> Self {
        let pair = PrivateKey::new(&mut ChaCha20Rng::from_seed([1; 32]), bits).unwrap();
        let key = EncodingKey::from_rsa_pem(pair.to_pkcs1_pem(LineEnding::LF).unwrap().as_bytes()).unwrap();
        Self::new(
            Algorithm::RS256,
            Some(id),
            key,
            pair.to_public_key().to_public_key_pem(LineEnding::CRLF).unwrap(),
        )
    }

    fn new(algorithm: Algorithm, id: Option<&str>, key: EncodingKey, public_pem: String) -> Self {
        let mut header = Header::new(algorithm);
        header.kid = id.map(String::from);
        Self { header, key, public_pem }
    }

    pub fn sign(&self, claims: &Value) -> String {
        encode(&self.header, claims, &self.key).unwrap()
    }

    pub fn token(&self, subject: &str) -> String {
        self.sign(&claims(subject))
    }

    fn jwk(&self) -> Jwk {
        let mut jwk = Jwk::from_encoding_key(&self.key, self.header.alg).unwrap();
        jwk.common.key_id = self.header.kid.clone();
        jwk
    }
}

/// It answers 503 until it has something to publish, and 403 to a request with no `User-Agent`, as firewalls do.
pub struct MockIssuer {
    pub url: String,
    keys: watch::Sender<Option<Value>>,
    requests: Arc<AtomicU32>,
    _server: AbortOnDropHandle<()>,
}

impl MockIssuer {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/jwks.json", listener.local_addr().unwrap());
        let ((keys, published), requests) = (watch::channel(None), Arc::new(AtomicU32::new(0)));
        let counted = Arc::clone(&requests);
        let answer = async move |headers: HeaderMap| {
            counted.fetch_add(1, Relaxed);
            headers.get("user-agent").ok_or(StatusCode::FORBIDDEN)?;
            published.borrow().clone().map(Json).ok_or(StatusCode::SERVICE_UNAVAILABLE)
        };
        let serve = axum::serve(listener, Router::new().route("/jwks.json", get(answer)));
        Self {
            url,
            keys,
            requests,
            _server: AbortOnDropHandle::new(tokio::spawn(async { serve.await.unwrap() })),
        }
    }

    pub fn publish(&self, signers: &[&Signer]) {
        let keys = Vec::from_iter(signers.iter().map(|signer| signer.jwk()));
        self.keys.send_replace(Some(json!({ "keys": keys })));
    }

    pub fn go_down(&self) {
        self.keys.send_replace(None);
    }

    pub fn requests(&self) -> u32 {
        self.requests.load(Relaxed)
    }
}
