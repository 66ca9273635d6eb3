//! An account's characters. A name is taken and freed in the batch that changes the account.

use bytes::Bytes;
use marchland_cluster_proto::{Account, Logout, letter::Body};
use marchland_protocol::{self as protocol, ErrorCode, RosterEntry};
use marchland_space::EntityId;
use marchland_store::Query;

use crate::{
    Error, Holder, Name, Posted, Verdict, WorldStore,
    amendment::{Amendment, unknown_token},
    lookalikes, schema,
};

/// A character that is yet to be made.
#[derive(Clone, Debug)]
pub struct Recruit {
    pub id: EntityId,
    pub name: Name,
    pub class: String,
    /// That its account may have.
    pub max_characters: u32,
}

#[derive(Clone, Debug)]
pub enum RosterChange {
    None,
    Create(Recruit),
    Delete(EntityId),
}

impl WorldStore {
    /// Returns the characters that the account then has.
    pub async fn change_roster(
        &self,
        holder: &Holder,
        change: &RosterChange,
    ) -> Result<Verdict<(Vec<RosterEntry>, Vec<Posted>)>, Error> {
        loop {
            let Some(mut amendment) = self.amend(holder).await? else { return Ok(Err(unknown_token())) };
            if let Some(ban) = amendment.ban() {
                return Ok(Err(ban));
            }
            let verdict = match change {
                RosterChange::None => return Ok(Ok((amendment.account.characters, Vec::new()))),
                RosterChange::Create(recruit) => self.enlist(holder, &mut amendment, recruit).await?,
                RosterChange::Delete(character) => self.discharge(&mut amendment, *character).await?,
            };
            if let Err(refusal) = verdict {
                return Ok(Err(refusal));
            }
            let characters = amendment.account.characters.clone();
            if let Some(posted) = self.enact(holder, amendment).await? {
                return Ok(Ok((characters, posted)));
            }
        }
    }

    pub(crate) async fn enlist(
        &self,
        holder: &Holder,
        amendment: &mut Amendment,
        recruit: &Recruit,
    ) -> Result<Verdict<RosterEntry>, Error> {
        let Recruit { id, name: Name(name), class, max_characters } = recruit.clone();
        if amendment.account.characters.len() >= max_characters as usize {
            let rule = format!("an account has at most {max_characters} characters");
            return Ok(Err(protocol::Error::new(ErrorCode::RosterFull, rule)));
        }
        let cell = schema::name(&name);
        let [bearer] = self.read([Query::Cell(cell.clone())]).await?;
        if !bearer.is_empty() {
            return Ok(Err(protocol::Error::new(ErrorCode::NameTaken, "another character has that name")));
        }
        if self.has_lookalike(&name, &mut amendment.batch).await? {
            return Ok(Err(protocol::Error::new(
                ErrorCode::NameTaken,
                "another character has a name that looks the same",
            )));
        }
        lookalikes::add(&mut amendment.batch, &name, id);
        amendment.batch.expect(cell.clone(), None).put(cell, id.to_string());
        amendment.batch.put(schema::holder(id), holder.account.clone());
        let entry = RosterEntry { id: id.into(), name, class };
        amendment.account.characters.push(entry.clone());
        Ok(Ok(entry))
    }

    async fn discharge(
        &self,
        amendment: &mut Amendment,
        character: EntityId,
    ) -> Result<Verdict<RosterEntry>, Error> {
        let (account, id) = (&mut amendment.account, &Bytes::from(character));
        let verdict = find(account, id);
        let Ok(entry) = &verdict else { return Ok(verdict) };
        account.characters.retain(|other| other != entry);
        if account.character == id {
            // Its session ends, if it has one.
            (account.character, account.resume_key) = Default::default();
            account.generation += 1;
        }
        let logout = Logout { generation: account.generation, linger: false, delete: true };
        amendment.batch.delete(schema::name(&entry.name)).delete(schema::holder(character));
        lookalikes::remove(&mut amendment.batch, &entry.name, character);
        self.enclose(amendment, id, Body::Logout(logout)).await?;
        Ok(verdict)
    }
}

pub(crate) fn find(account: &Account, id: &Bytes) -> Verdict<RosterEntry> {
    let entry = account.characters.iter().find(|entry| entry.id == id).cloned();
    entry.ok_or_else(|| protocol::Error::new(ErrorCode::NoSuchCharacter, "the account has no such character"))
}
