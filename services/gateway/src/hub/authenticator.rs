//! Turns what a client first says into a request to the store, and makes its tokens.
//!
//! Whoever holds a guest's token owns that account, and whoever holds a resume token owns its account's latest session.

use bytes::Bytes;
use marchland_clock::Time;
use marchland_durability::{CharacterDraft, GUEST_PREFIX, Holder, LoginKind, LoginRequest, RosterChange};
use marchland_game::Game;
use marchland_protocol::{
    ClientMessage, Error, ErrorCode, Hello, NewCharacter, RosterRequest, roster_request::Change,
};
use marchland_space::{EntityId, Random};
use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use sha2::{Digest, Sha256};

use crate::{
    Auth,
    auth::{Claim, invalid_token},
    connection::SessionId,
    flood_guard::malformed,
    store_requests::StoreRequest,
};

/// For the answer to a request that is under way.
#[derive(Default)]
pub struct Tokens {
    /// A guest's.
    pub token: String,
    resume_secret: String,
    pub is_resumed: bool,
}

impl Tokens {
    /// The account's name in hex, a dot, and a secret.
    pub fn resume_token(&self, account: &str) -> String {
        format!("{}.{}", hex::encode(account), self.resume_secret)
    }
}

pub struct Authenticator {
    auth: Auth,
    secrets: ChaCha20Rng,
    gateway: u64,
}

impl Authenticator {
    pub fn new(auth: Auth, gateway: u64, seed: [u8; 32]) -> Self {
        Self { auth, secrets: ChaCha20Rng::from_seed(seed), gateway }
    }

    pub fn hello(
        &mut self,
        (now, resumable_until): (Time, Time),
        hello: Hello,
        game: &Game,
    ) -> Result<(Claim, LoginRequest, Tokens), Error> {
        let (claim, tokens, kind) = if hello.resume_token.is_empty() {
            let (claim, tokens) = self.claim(hello.token)?;
            let character = (!hello.character.is_empty()).then(|| EntityId::try_from(&hello.character));
            let first = self.draft(NewCharacter { name: hello.name, class: hello.class }, game);
            let kind = LoginKind::Fresh {
                character: character.transpose().map_err(malformed)?,
                first,
                resumable_until,
            };
            (claim, Tokens { resume_secret: self.new_secret(), ..tokens }, kind)
        } else {
            let (claim, tokens) = self
                .resumer(&hello.resume_token)
                .ok_or_else(|| invalid_token("that is not a resume token"))?;
            (claim, tokens, LoginKind::Resume { now })
        };
        let (zone, layout) = game.start_zone();
        let point = layout.bounds.grown(-1.0).nearest(self.dice().point_in(zone.spawn_area()));
        let spawn_point = (layout.region_at(point), point);
        Ok((
            claim,
            LoginRequest {
                resume_key: hash(&tokens.resume_secret),
                kind,
                gateway: self.gateway,
                spawn_point,
            },
            tokens,
        ))
    }

    pub fn roster_request(
        &mut self,
        session: SessionId,
        request: RosterRequest,
        game: &Game,
    ) -> Result<(StoreRequest, Tokens), Error> {
        let (has_token, (claim, tokens)) = (!request.token.is_empty(), self.claim(request.token)?);
        let change = match request.change {
            Some(Change::Create(character)) => RosterChange::Create(self.draft(character, game)?),
            Some(Change::CreateGuest(_)) if has_token => {
                return Err(malformed("a new guest has no token yet"));
            }
            Some(Change::CreateGuest(_)) => RosterChange::Open,
            _ if !has_token => {
                return Err(invalid_token("a guest with no token can only create a character"));
            }
            Some(Change::Delete(id)) => RosterChange::Delete(EntityId::try_from(&id).map_err(malformed)?),
            Some(Change::Attach(jwt)) => {
                let (Auth::Both(issuer), Claim::Holder(guest)) = (&self.auth, claim) else {
                    return Err(Error::new(
                        ErrorCode::Unsupported,
                        "only a guest can attach a JWT, on a server that takes both",
                    ));
                };
                let identity = Claim::Jwt(issuer.clone(), jwt.trim().into());
                return Ok((
                    StoreRequest::Attach(session, guest, identity, game.players.max_characters),
                    Tokens::default(),
                ));
            }
            None => RosterChange::None,
        };
        Ok((StoreRequest::Roster(session, claim, change), tokens))
    }

    pub fn makes_a_guest(&self, message: &ClientMessage) -> bool {
        let hello = message.hello.as_ref().filter(|it| it.resume_token.is_empty()).map(|it| &it.token);
        let token = hello.or(message.roster_request.as_ref().map(|it| &it.token));
        self.auth.takes_guests() && token.is_some_and(String::is_empty)
    }

    fn claim(&mut self, token: String) -> Result<(Claim, Tokens), Error> {
        let (is_new, token) = (token.is_empty(), token.trim().to_owned());
        match &self.auth {
            Auth::Jwt(_) if is_new => Err(invalid_token("this server takes no guests: log in with a JWT")),
            Auth::Jwt(issuer) => Ok((Claim::Jwt(issuer.clone(), token), Tokens::default())),
            // A guest's token has no dot.
            Auth::Both(issuer) if token.contains('.') => {
                Ok((Claim::Jwt(issuer.clone(), token), Tokens::default()))
            }
            Auth::Guest | Auth::Both(_) => {
                let token = if is_new { self.new_secret() } else { token };
                let account = format!("{GUEST_PREFIX}{}", hex::encode(hash(&token)));
                Ok((
                    Claim::Holder(Holder { account, may_be_new: is_new }),
                    Tokens { token, ..Tokens::default() },
                ))
            }
        }
    }

    fn resumer(&self, resume_token: &str) -> Option<(Claim, Tokens)> {
        let (account, secret) = resume_token.split_once('.')?;
        let account =
            String::from_utf8(hex::decode(account).ok()?).ok().filter(|it| !it.contains(char::is_control))?;
        let holder = self.auth.resumer_of(account)?;
        Some((
            Claim::Holder(holder),
            Tokens { resume_secret: secret.into(), is_resumed: true, ..Tokens::default() },
        ))
    }

    fn draft(
        &mut self,
        NewCharacter { name, class }: NewCharacter,
        game: &Game,
    ) -> Result<CharacterDraft, Error> {
        let id = EntityId::random(&mut self.dice());
        let name = if name.trim().is_empty() {
            format!("Guest {}", hex::encode(&id.0.as_bytes()[..5]))
        } else {
            name
        };
        let classes = &game.players.classes;
        let class = classes.iter().find(|&known| class.is_empty() || *known == class);
        let unknown =
            || Error::new(ErrorCode::InvalidClass, format!("the classes are {}", classes.join(", ")));
        let max_characters = game.players.max_characters;
        Ok(CharacterDraft {
            id,
            name: name.parse()?,
            class: class.ok_or_else(unknown)?.clone(),
            max_characters,
        })
    }

    fn new_secret(&mut self) -> String {
        let mut secret = [0; 32];
        self.secrets.fill_bytes(&mut secret);
        hex::encode(secret)
    }

    fn dice(&mut self) -> Random {
        Random::new(self.secrets.next_u64())
    }
}

/// Only hashes are stored, so a copy of the store lets nobody log in.
fn hash(secret: &str) -> Bytes {
    Sha256::digest(secret).to_vec().into()
}
