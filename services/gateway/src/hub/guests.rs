//! Guest logins: whoever holds the token owns the account.

use marchland_cluster_proto::Newcomer;
use marchland_durability::Applicant;
use marchland_game::Game;
use marchland_protocol::{Error, ErrorCode, Hello};
use marchland_space::{EntityId, Random, RegionId};
use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use sha2::{Digest, Sha256};

const MAX_NAME_CHARS: usize = 32;

pub struct Guests {
    secrets: ChaCha20Rng,
}

impl Guests {
    pub fn new(seed: [u8; 32]) -> Self {
        Self { secrets: ChaCha20Rng::from_seed(seed) }
    }

    /// Who is logging in, and the token that will bring them back.
    pub fn identify(&mut self, hello: Hello, game: &Game) -> Result<(Applicant, String), Error> {
        let (newcomer, token) = match hello.token.is_empty() {
            true => (Some(self.newcomer(&hello, game)?), self.new_token()),
            false => (None, hello.token),
        };
        // Only the hash is stored, so a copy of the store lets nobody log in.
        let account = format!("guest:{}", hex::encode(Sha256::digest(&token)));
        Ok((Applicant { account, newcomer }, token))
    }

    fn new_token(&mut self) -> String {
        let mut secret = [0; 32];
        self.secrets.fill_bytes(&mut secret);
        hex::encode(secret)
    }

    fn newcomer(&mut self, hello: &Hello, game: &Game) -> Result<(RegionId, Newcomer), Error> {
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
        Ok((
            layout.region_at(point),
            Newcomer { character, name: name.into(), class: class.clone(), x: point.x, z: point.y },
        ))
    }
}
