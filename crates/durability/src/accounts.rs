//! Logging in and out. Both are letters, so they reach the character wherever it is.

use bytes::Bytes;
use marchland_cluster_proto::{Account, FORMAT, Letter, Login, Logout, Newcomer, TraceContext, letter::Body};
use marchland_space::{EntityId, RegionId};
use marchland_store::{Batch, Outcome, Query};
use prost::Message;

use crate::{Error, Posted, WorldStore, mail::Postbag, schema};

#[derive(Clone, Debug)]
pub struct Applicant {
    pub account: String,
    /// The hash of the secret that resumes this session.
    pub resume_key: Bytes,
    pub credentials: Credentials,
}

#[derive(Clone, Debug)]
pub enum Credentials {
    /// Makes the account, and this character in this region.
    Newcomer(RegionId, Newcomer),
    /// Starts a new session, which ends the right to resume the last.
    Owner,
    /// Needs the `resume_key` of the latest session.
    Resume,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Rejection {
    NoSuchAccount,
    /// The character has logged in afresh since the session to be resumed.
    Replaced,
}

#[derive(Debug)]
pub struct Admission {
    pub character: EntityId,
    pub generation: u64,
    pub region: RegionId,
    pub posted: Vec<Posted>,
}

/// What the store knows of an account's character.
#[derive(Clone, Copy, Debug)]
pub struct Presence {
    pub region: RegionId,
    pub offline: bool,
    /// Of the account's latest login.
    pub generation: u64,
}

impl WorldStore {
    /// Raises the account's generation and posts the login, atomically.
    pub async fn log_in(
        &self,
        applicant: &Applicant,
        trace: Option<TraceContext>,
    ) -> Result<Result<Admission, Rejection>, Error> {
        let resumed = matches!(applicant.credentials, Credentials::Resume);
        let cell = schema::account(&applicant.account);
        // Only another login to the same account, which then succeeded, sends us round again.
        loop {
            let [seen] = self.read([Query::Cell(cell.clone())]).await?;
            let (character, generation, region, letter) =
                match (schema::message(&seen)?, &applicant.credentials) {
                    (Some(Account { resume_key, .. }), Credentials::Resume)
                        if resume_key != applicant.resume_key =>
                    {
                        return Ok(Err(Rejection::Replaced));
                    }
                    (Some(Account { character, generation, .. }), _) => {
                        let (character, generation) = (character_id(&character)?, generation + 1);
                        let letter =
                            Letter::to_character(character, Body::Login(Login { generation, resumed }));
                        (
                            character,
                            generation,
                            self.presence(&applicant.account, character).await?.region,
                            letter,
                        )
                    }
                    (None, Credentials::Newcomer(region, newcomer)) => {
                        let letter = Letter::to_region(Body::Newcomer(newcomer.clone()));
                        (character_id(&newcomer.character)?, 1, *region, letter)
                    }
                    (None, _) => return Ok(Err(Rejection::NoSuchAccount)),
                };

            let (mut batch, mut postbag) = (Batch::default(), Postbag::default());
            let account = Account {
                format: FORMAT,
                character: character.into(),
                generation,
                resume_key: applicant.resume_key.clone(),
            };
            batch.expect(cell.clone(), schema::raw(&seen)).put(cell.clone(), account.encode_to_vec());
            postbag.add(&mut batch, region, Letter { trace: trace.clone(), ..letter });
            if let Outcome::Written(numbers) = self.store.write(&batch).await? {
                return Ok(Ok(Admission {
                    character,
                    generation,
                    region,
                    posted: postbag.numbered(numbers),
                }));
            }
        }
    }

    /// `region` is where the character was last seen. Safe to repeat.
    pub async fn log_out(
        &self,
        character: EntityId,
        region: RegionId,
        logout: Logout,
    ) -> Result<Vec<Posted>, Error> {
        let (mut batch, mut postbag) = (Batch::default(), Postbag::default());
        postbag.add(&mut batch, region, Letter::to_character(character, Body::Logout(logout)));
        Ok(match self.store.write(&batch).await? {
            Outcome::Written(numbers) => postbag.numbered(numbers),
            Outcome::Refused(_) => Vec::new(),
        })
    }

    pub async fn presence(&self, account: &str, character: EntityId) -> Result<Presence, Error> {
        let cells = [schema::account(account), schema::directory(character), schema::offline(character)];
        let [account, region, offline] = self.read(cells.map(Query::Cell)).await?;
        let missing =
            || Error::Unreadable { what: format!("character {character}"), cause: "it is missing".into() };
        Ok(Presence {
            region: schema::text(&region)?.ok_or_else(missing)?,
            offline: !offline.is_empty(),
            generation: schema::message::<Account>(&account)?.ok_or_else(missing)?.generation,
        })
    }
}

fn character_id(bytes: &Bytes) -> Result<EntityId, Error> {
    EntityId::try_from(bytes)
        .map_err(|cause| Error::Unreadable { what: "account".into(), cause: cause.to_string() })
}
