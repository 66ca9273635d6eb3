//! Reads public keys. Each is bound to the one algorithm that its kind allows, whatever a token asks for.

use jsonwebtoken::{
    Algorithm, DecodingKey,
    jwk::{AlgorithmParameters, EllipticCurve, Jwk, KeyAlgorithm, PublicKeyUse},
};
use serde::Deserialize;

pub struct Key {
    /// A key with none is tried for any token.
    pub id: Option<String>,
    pub algorithm: Algorithm,
    pub key: DecodingKey,
}

#[derive(Deserialize)]
struct Jwks {
    /// Read one by one, so that a kind of key that is unknown here spoils no other.
    keys: Vec<serde_json::Value>,
}

/// From a JWKS, or from any number of keys and certificates in PEM.
pub fn parse(file: &[u8]) -> Result<Vec<Key>, String> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file).trim_ascii();
    if file.starts_with(b"{") {
        let Jwks { keys } =
            serde_json::from_slice(file).map_err(|cause| format!("it is not a JWKS: {cause}"))?;
        return Ok(keys.into_iter().flat_map(serde_json::from_value).filter_map(from_jwk).collect());
    }
    let blocks = pem::parse_many(file).ok().filter(|blocks| !blocks.is_empty());
    blocks.ok_or("it is neither a JWKS nor PEM")?.iter().map(from_pem).collect()
}

/// Never a symmetric key: one that is published is no secret.
fn from_jwk(jwk: Jwk) -> Option<Key> {
    let (algorithm, named) = match &jwk.algorithm {
        AlgorithmParameters::RSA(_) => (Algorithm::RS256, KeyAlgorithm::RS256),
        AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P256 => {
            (Algorithm::ES256, KeyAlgorithm::ES256)
        }
        _ => return None,
    };
    let signs = jwk.common.public_key_use.as_ref().is_none_or(|it| *it == PublicKeyUse::Signature);
    let key = DecodingKey::from_jwk(&jwk).ok()?;
    (signs && jwk.common.key_algorithm.is_none_or(|it| it == named)).then_some(Key {
        id: jwk.common.key_id,
        algorithm,
        key,
    })
}

fn from_pem(block: &pem::Pem) -> Result<Key, String> {
    if block.tag().contains("PRIVATE") {
        return Err("it holds a private key; give the gateway only the public one".into());
    }
    let text = pem::encode(block);
    let rsa = DecodingKey::from_rsa_pem(text.as_bytes()).map(|key| (Algorithm::RS256, key));
    let either =
        rsa.or_else(|_| DecodingKey::from_ec_pem(text.as_bytes()).map(|key| (Algorithm::ES256, key)));
    // A point on P-256 has 65 bytes, or 33 if it is compressed.
    let is_usable = |(algorithm, key): &(Algorithm, DecodingKey)| {
        *algorithm == Algorithm::RS256
            || key.try_get_as_bytes().is_ok_and(|point| [33, 65].contains(&point.len()))
    };
    let (algorithm, key) =
        either.ok().filter(is_usable).ok_or(format!("its {} is neither RSA nor P-256", block.tag()))?;
    Ok(Key { id: None, algorithm, key })
}
