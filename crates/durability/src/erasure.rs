//! Takes a person out of the store. One batch removes the account, deletes its characters and lists them as erased.
//! Once they have left the world, anyone can take their names out of what remains, and then off that list.

use std::{collections::BTreeSet, time::Duration};

use bytes::Bytes;
use marchland_cluster_proto::{
    Account, ActionReceipt, AdminLogEntry, EntityRecord, GrantReceipt, LedgerEntry, LedgerLine, Post, Reason,
    letter::Body, names::names_character,
};
use marchland_space::EntityId;
use marchland_store::{Batch, Cell, Query};

use crate::{Error, GUEST_PREFIX, Holder, Posted, WorldStore, account_update::character_id, schema};

/// What else the store has on a character.
#[derive(Default)]
pub struct Traces {
    pub grants: Vec<GrantReceipt>,
    pub actions: Vec<ActionReceipt>,
    pub admin_log: Vec<AdminLogEntry>,
}

impl WorldStore {
    /// Returns the account as it was. `None` if there is none, or `is_due` does not hold for it.
    pub async fn erase(
        &self,
        id: &str,
        is_due: impl Fn(&Account) -> bool,
    ) -> Result<Option<(Account, Vec<Posted>)>, Error> {
        let holder = Holder { account: id.into(), may_be_new: false };
        while let Some(mut update) = self.begin_update(&holder).await?.filter(|it| is_due(&it.account)) {
            let account = update.account.clone();
            for character in account.characters.iter().map(|it| &it.id).chain(&account.deleted) {
                let character = character_id(character)?;
                _ = self.delete_character(&mut update, character).await?;
                update.batch.put(Cell::new(schema::ERASURES, character), "");
            }
            update.batch.delete(schema::account(id));
            if let Some(posted) = self.post(&update.batch, update.outbox).await? {
                return Ok(Some((account, posted)));
            }
        }
        Ok(None)
    }

    /// The characters whose erasure has yet to be finished.
    pub async fn erasures(&self) -> Result<BTreeSet<EntityId>, Error> {
        let [listed] = self.read([Query::Table(schema::ERASURES.into())]).await?;
        Ok(listed.iter().filter_map(|(id, _)| id.parse().ok()).collect())
    }

    /// Does what can be done just now. Call it again while any are listed.
    pub async fn advance_erasures(&self) -> Result<Vec<Posted>, Error> {
        let listed = self.erasures().await?;
        let places = self.read_cells(listed.iter().map(|&id| schema::directory(id))).await?;
        // The commit in which a character leaves writes its last lines.
        let gone = BTreeSet::from_iter(
            listed.into_iter().zip(places).filter(|(_, it)| it.is_empty()).map(|(id, _)| id),
        );
        if gone.is_empty() {
            return Ok(Vec::new());
        }
        let posted = self.have_others_forget(&gone).await?;
        if posted.is_empty() {
            self.scrub(&gone).await?;
            let mut batch = Batch::default();
            gone.iter().for_each(|id| _ = batch.delete(Cell::new(schema::ERASURES, id)));
            self.try_write(&batch).await?;
        }
        Ok(posted)
    }

    /// Only its region can change a character, so each whose notices name one of them gets a letter.
    async fn have_others_forget(&self, erased: &BTreeSet<EntityId>) -> Result<Vec<Posted>, Error> {
        let (mut reminded, mut posted) = (BTreeSet::new(), Vec::new());
        self.each_entity(|stored| {
            let EntityRecord { id, character, .. } = stored.record;
            for notice in character.iter().flat_map(|it| &it.notices) {
                let named = erased.iter().filter(|it| names_character(notice, it.0.as_bytes()));
                reminded
                    .extend(named.filter_map(|&it| Some((EntityId::try_from(id).ok()?, stored.region?, it))));
            }
        })
        .await?;
        for (character, region, erased) in reminded {
            posted.extend(self.write_to(character, region, Body::Forget(erased.into())).await?);
        }
        Ok(posted)
    }

    /// Ids, quantities and idempotency keys stay, so that the ledger still adds up and a key still acts once.
    async fn scrub(&self, erased: &BTreeSet<EntityId>) -> Result<(), Error> {
        let is_erased = |id: &Bytes| EntityId::try_from(id).is_ok_and(|id| erased.contains(&id));
        let scrub_line = |line: &mut LedgerLine| {
            let is_a_grant = line.reason() == Reason::Grant;
            for keeper in line.from.iter_mut().chain(&mut line.to).filter(|it| is_erased(&it.id)) {
                keeper.name.clear();
                is_a_grant.then(|| line.note.clear());
            }
        };
        for &character in erased {
            let [index] = self.read([Query::Table(schema::history(character))]).await?;
            for (key, _) in index {
                self.rewrite(schema::ledger_entry(&key), |it: &mut LedgerEntry| {
                    it.lines.iter_mut().for_each(scrub_line)
                })
                .await?;
            }
        }
        self.rewrite_all(schema::POSTS, |it: &mut Post| it.lines.iter_mut().for_each(scrub_line)).await?;
        self.rewrite_all(schema::GRANTS, |it: &mut GrantReceipt| {
            it.grant.iter_mut().filter(|_| is_erased(&it.character)).for_each(|grant| grant.note.clear())
        })
        .await?;
        self.rewrite_all(schema::ACTIONS, |it: &mut ActionReceipt| {
            is_erased(&it.target).then(|| (it.reason, it.reply) = Default::default());
        })
        .await?;
        self.rewrite_all(schema::ADMIN_LOG, |it: &mut AdminLogEntry| {
            _ = is_erased(&it.player).then(|| it.body.clear())
        })
        .await
    }

    pub async fn traces_of(&self, character: EntityId) -> Result<Traces, Error> {
        let (mut traces, id) = (Traces::default(), Bytes::from(character));
        let Traces { grants, actions, admin_log } = &mut traces;
        self.each_cell(schema::GRANTS, |cell| {
            grants.extend(schema::decode(cell).ok().filter(|it: &GrantReceipt| it.character == id))
        })
        .await?;
        self.each_cell(schema::ACTIONS, |cell| {
            actions.extend(schema::decode(cell).ok().filter(|it: &ActionReceipt| it.target == id))
        })
        .await?;
        self.each_cell(schema::ADMIN_LOG, |cell| {
            admin_log.extend(schema::decode(cell).ok().filter(|it: &AdminLogEntry| it.player == id))
        })
        .await?;
        Ok(traces)
    }

    /// Erases the guests who have not logged in for this long. Returns how many those were.
    pub async fn expire_guests(&self, age: Duration) -> Result<(usize, Vec<Posted>), Error> {
        let now = self.now().await?.micros();
        let is_old = |account: &Account| now.saturating_sub(account.seen_at_micros) > age.as_micros() as u64;
        let (mut old, mut expired, mut posted) = (Vec::new(), 0, Vec::new());
        self.each_cell(schema::ACCOUNTS, |cell| {
            let account =
                schema::decode(cell).ok().filter(|it| cell.0.starts_with(GUEST_PREFIX) && is_old(it));
            old.extend(
                account.map(|it| (cell.0.clone(), it.seen_at_micros, EntityId::try_from(&it.character).ok())),
            )
        })
        .await?;
        for (id, seen_at, played) in old {
            let is_playing = match played {
                Some(character) => {
                    self.presence(&id, character).await.map(|it| it.region.is_some() && !it.offline)?
                }
                None => false,
            };
            // Format 1 does not say when an account was last seen, so its time begins now.
            if is_playing || seen_at == 0 {
                self.rewrite(schema::account(&id), |it: &mut Account| it.seen_at_micros = now).await?;
            } else if let Some((_, letters)) = self.erase(&id, is_old).await? {
                expired += 1;
                posted.extend(letters);
            }
        }
        Ok((expired, posted))
    }
}
