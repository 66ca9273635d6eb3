//! Guest logins: whoever holds the token owns the account, and whoever holds the resume token owns
//! its latest session.

use bytes::Bytes;
use marchland_cluster_proto::Newcomer;
use marchland_durability::{Applicant, Credentials};
use marchland_game::Game;
use marchland_protocol::{Error, ErrorCode, Hello};
use marchland_space::{EntityId, Random};
use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use sha2::{Digest, Sha256};

const MAX_NAME_CHARS: usize = 32;

#[derive(Default)]
pub struct Tokens {
    pub token: String,
    pub resume_token: String,
}

pub struct Guests {
    secrets: ChaCha20Rng,
}

impl Guests {
    pub fn new(seed: [u8; 32]) -> Self {
        Self { secrets: ChaCha20Rng::from_seed(seed) }
    }

    /// Who is logging in, and the tokens for their welcome.
    pub fn identify(&mut self, hello: Hello, game: &Game) -> Result<(Applicant, Tokens), Error> {
        if !hello.resume_token.is_empty() {
            return resume(hello.resume_token);
        }
        let (credentials, token) = match hello.token.is_empty() {
            true => (self.newcomer(&hello, game)?, self.new_token()),
            false => (Credentials::Owner, hello.token),
        };
        let (account, secret) = (format!("guest:{}", hex::encode(hash(&token))), self.new_token());
        let tokens = Tokens { token, resume_token: format!("{}.{secret}", hex::encode(&account)) };
        Ok((Applicant { account, resume_key: hash(&secret), credentials }, tokens))
    }

    fn new_token(&mut self) -> String {
        let mut secret = [0; 32];
        self.secrets.fill_bytes(&mut secret);
        hex::encode(secret)
    }

    fn newcomer(&mut self, hello: &Hello, game: &Game) -> Result<Credentials, Error> {
        let name = Some(hello.name.trim()).filter(|name| !name.is_empty()).unwrap_or("Guest");
        if name.chars().count() > MAX_NAME_CHARS || name.chars().any(char::is_control) {
            let rule = format!("a name has at most {MAX_NAME_CHARS} characters, and no control characters");
            return Err(Error::new(ErrorCode::InvalidName, rule));
        }
        let classes = &game.players.classes;
        let class = classes.iter().find(|&class| hello.class.is_empty() || *class == hello.class);
        let class = class.ok_or_else(|| {
            Error::new(ErrorCode::InvalidClass, format!("the classes are {}", classes.join(", ")))
        })?;

        let (zone, layout) = game.start_zone();
        let mut random = Random::new(self.secrets.next_u64());
        let point = layout.bounds.grown(-1.0).nearest(random.point_in(zone.spawn_area()));
        let character = EntityId::random(&mut random).into();
        Ok(Credentials::Newcomer(
            layout.region_at(point),
            Newcomer { character, name: name.into(), class: class.clone(), x: point.x, z: point.y },
        ))
    }
}

/// A resume token is an account's name in hex, a dot, and a secret.
fn resume(resume_token: String) -> Result<(Applicant, Tokens), Error> {
    let parse = || {
        let (account, secret) = resume_token.split_once('.')?;
        let account = String::from_utf8(hex::decode(account).ok()?)
            .ok()
            .filter(|name| !name.contains(char::is_control))?;
        Some(Applicant { account, resume_key: hash(secret), credentials: Credentials::Resume })
    };
    let applicant =
        parse().ok_or_else(|| Error::new(ErrorCode::InvalidToken, "that is not a resume token"))?;
    Ok((applicant, Tokens { token: String::new(), resume_token }))
}

/// Only hashes are stored, so a copy of the store lets nobody log in.
fn hash(secret: &str) -> Bytes {
    Sha256::digest(secret).to_vec().into()
}
