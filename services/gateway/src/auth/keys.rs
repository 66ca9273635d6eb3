//! Reads public keys. Each is bound to the one algorithm that its kind allows, whatever a token asks for.

use jsonwebtoken::{
    Algorithm, DecodingKey, DecodingKeyKind,
    jwk::{AlgorithmParameters, EllipticCurve, Jwk, KeyAlgorithm, PublicKeyUse},
};
use rsa::{PublicKey, pkcs1::DecodeRsaPublicKey, traits::PublicKeyParts};
use serde::Deserialize;

/// As RFC 7518 requires.
const MIN_RSA_BITS: u32 = 2048;

pub struct Key {
    /// A key with none is tried for any token.
    pub id: Option<String>,
    pub algorithm: Algorithm,
    pub key: DecodingKey,
}

#[derive(Default)]
pub struct Keys {
    pub usable: Vec<Key>,
    /// Which others the JWKS has, and why each is of no use.
    pub unusable: Vec<String>,
}

#[derive(Deserialize)]
struct Jwks {
    /// Read one by one, so that a kind of key that is unknown here spoils no other.
    keys: Vec<serde_json::Value>,
}

/// From a JWKS, or from any number of keys and certificates in PEM.
pub fn parse(file: &[u8]) -> Result<Keys, String> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file).trim_ascii();
    if file.starts_with(b"{") {
        let Jwks { keys } =
            serde_json::from_slice(file).map_err(|cause| format!("it is not a JWKS: {cause}"))?;
        let mut found = Keys::default();
        for jwk in keys {
            let id = jwk["kid"].to_string();
            match serde_json::from_value(jwk).map_err(|cause| cause.to_string()).and_then(from_jwk) {
                Ok(key) => found.usable.push(key),
                Err(cause) => found.unusable.push(format!("{id}: {cause}")),
            }
        }
        return Ok(found);
    }
    let blocks = pem::parse_many(file).ok().filter(|blocks| !blocks.is_empty());
    let usable =
        blocks.ok_or("it is neither a JWKS nor PEM")?.iter().map(from_pem).collect::<Result<_, _>>()?;
    Ok(Keys { usable, unusable: Vec::new() })
}

/// Never a symmetric key: one that is published is no secret.
fn from_jwk(jwk: Jwk) -> Result<Key, String> {
    let (algorithm, named) = match &jwk.algorithm {
        AlgorithmParameters::RSA(_) => (Algorithm::RS256, KeyAlgorithm::RS256),
        AlgorithmParameters::EllipticCurve(key) if key.curve == EllipticCurve::P256 => {
            (Algorithm::ES256, KeyAlgorithm::ES256)
        }
        _ => return Err("it is neither RSA nor P-256".into()),
    };
    if jwk.common.public_key_use.as_ref().is_some_and(|it| *it != PublicKeyUse::Signature) {
        return Err("it is not for signatures".into());
    }
    if let Some(other) = jwk.common.key_algorithm.as_ref().filter(|&it| *it != named) {
        return Err(format!("it is for {other:?}"));
    }
    let key = DecodingKey::from_jwk(&jwk).map_err(|cause| cause.to_string())?;
    Key { id: jwk.common.key_id, algorithm, key }.if_strong()
}

impl Key {
    fn if_strong(self) -> Result<Self, String> {
        let bits_of = |modulus: &[u8]| {
            let modulus = &modulus[modulus.iter().take_while(|&&byte| byte == 0).count()..];
            modulus.first().map_or(0, |first| 8 * modulus.len() as u32 - first.leading_zeros())
        };
        let bits = match self.key.kind() {
            _ if self.algorithm != Algorithm::RS256 => return Ok(self),
            DecodingKeyKind::RsaModulusExponent { n, .. } => bits_of(n),
            DecodingKeyKind::SecretOrDer(der) => {
                let key = PublicKey::from_pkcs1_der(der).map_err(|cause| cause.to_string())?;
                bits_of(&key.n_bytes())
            }
        };
        let weak = format!("its RSA key has {bits} bits, and needs at least {MIN_RSA_BITS}");
        (bits >= MIN_RSA_BITS).then_some(self).ok_or(weak)
    }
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
    Key { id: None, algorithm, key }.if_strong()
}
