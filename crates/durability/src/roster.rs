//! An account's characters. A name is taken and freed in the batch that changes the account.

use bytes::Bytes;
use marchland_cluster_proto::{Account, Logout, letter::Body};
use marchland_protocol::{self as protocol, ErrorCode, RosterEntry};
use marchland_space::EntityId;
use marchland_store::Query;

use crate::{
    Error, Holder, Name, OrRefusal, Posted, WorldStore,
    account_update::{AccountUpdate, unknown_token},
    lookalikes, schema,
};

/// A character that is yet to be made.
#[derive(Clone, Debug)]
pub struct CharacterDraft {
    pub id: EntityId,
    pub name: Name,
    pub class: String,
    /// That its account may have.
    pub max_characters: u32,
}

#[derive(Clone, Debug)]
pub enum RosterChange {
    None,
    Create(CharacterDraft),
    Delete(EntityId),
}

impl WorldStore {
    /// Returns the characters that the account then has.
    pub async fn change_roster(
        &self,
        holder: &Holder,
        change: &RosterChange,
    ) -> Result<OrRefusal<(Vec<RosterEntry>, Vec<Posted>)>, Error> {
        loop {
            let Some(mut update) = self.begin_update(holder).await? else { return Ok(Err(unknown_token())) };
            if let Some(ban) = update.ban() {
                return Ok(Err(ban));
            }
            let outcome = match change {
                RosterChange::None => return Ok(Ok((update.account.characters, Vec::new()))),
                RosterChange::Create(draft) => self.create_character(holder, &mut update, draft).await?,
                RosterChange::Delete(character) => self.delete_character(&mut update, *character).await?,
            };
            if let Err(refusal) = outcome {
                return Ok(Err(refusal));
            }
            let characters = update.account.characters.clone();
            if let Some(posted) = self.commit_update(holder, update).await? {
                return Ok(Ok((characters, posted)));
            }
        }
    }

    pub(crate) async fn create_character(
        &self,
        holder: &Holder,
        update: &mut AccountUpdate,
        draft: &CharacterDraft,
    ) -> Result<OrRefusal<RosterEntry>, Error> {
        let CharacterDraft { id, name: Name(name), class, max_characters } = draft.clone();
        if update.account.characters.len() >= max_characters as usize {
            let rule = format!("an account has at most {max_characters} characters");
            return Ok(Err(protocol::Error::new(ErrorCode::RosterFull, rule)));
        }
        let cell = schema::name(&name);
        let [bearer] = self.read([Query::Cell(cell.clone())]).await?;
        if !bearer.is_empty() {
            return Ok(Err(protocol::Error::new(ErrorCode::NameTaken, "another character has that name")));
        }
        if self.has_lookalike(&name, &mut update.batch).await? {
            return Ok(Err(protocol::Error::new(
                ErrorCode::NameTaken,
                "another character has a name that looks the same",
            )));
        }
        lookalikes::add(&mut update.batch, &name, id);
        update.batch.expect(cell.clone(), None).put(cell, id.to_string());
        update.batch.put(schema::holder(id), holder.account.clone());
        let entry = RosterEntry { id: id.into(), name, class };
        update.account.characters.push(entry.clone());
        Ok(Ok(entry))
    }

    async fn delete_character(
        &self,
        update: &mut AccountUpdate,
        character: EntityId,
    ) -> Result<OrRefusal<RosterEntry>, Error> {
        let (account, id) = (&mut update.account, &Bytes::from(character));
        let outcome = find(account, id);
        let Ok(entry) = &outcome else { return Ok(outcome) };
        account.characters.retain(|other| other != entry);
        if account.character == id {
            // Its session ends, if it has one.
            (account.character, account.resume_key) = Default::default();
            account.generation += 1;
        }
        let logout = Logout { generation: account.generation, linger: false, delete: true };
        update.batch.delete(schema::name(&entry.name)).delete(schema::holder(character));
        lookalikes::remove(&mut update.batch, &entry.name, character);
        self.add_letter(update, id, Body::Logout(logout)).await?;
        Ok(outcome)
    }
}

pub(crate) fn find(account: &Account, id: &Bytes) -> OrRefusal<RosterEntry> {
    let entry = account.characters.iter().find(|entry| entry.id == id).cloned();
    entry.ok_or_else(|| protocol::Error::new(ErrorCode::NoSuchCharacter, "the account has no such character"))
}
