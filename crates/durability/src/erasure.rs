//! Takes a person out of the store. One batch removes the account, deletes its characters and lists them as erased.
//! Once they have left the world, anyone can take their names out of what remains, and then off that list.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use bytes::Bytes;
use marchland_cluster_proto::{
    Account, ActionReceipt, AdminLogEntry, EntityRecord, GrantReceipt, LedgerEntry, LedgerLine, Post, Reason,
    letter::Body, names::named_character, stock::is_shared_record,
};
use marchland_space::EntityId;
use marchland_store::{Batch, Cell, Query};

use crate::{Error, GUEST_PREFIX, Holder, Posted, WorldStore, account_update::character_id, schema};

/// How many characters one look at the world is for.
const AT_ONCE: usize = 10_000;
/// The wait for the next look doubles while a character is in the world, or is named there.
const FIRST_WAIT_MILLIS: u64 = 500;
const STUCK_MILLIS: u64 = 8000;
const MAX_WAIT_MILLIS: u64 = 600_000;

/// Of a character's erasure. A look can miss an entity that moves meanwhile, so it takes two that find nothing.
struct Progress {
    due_at: u64,
    /// 0 if the last look has found nothing, and `None` before the first.
    wait: Option<u64>,
}

impl Progress {
    fn of(text: &[u8]) -> Self {
        let mut numbers = str::from_utf8(text).unwrap_or_default().split(' ').flat_map(str::parse);
        Self { due_at: numbers.next().unwrap_or(0), wait: numbers.next() }
    }
}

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
        let listed = self.timed_read(vec![Query::Table(schema::ERASURES.into())]).await?;
        let all =
            listed.answers[0].iter().filter_map(|(id, text)| Some((id.parse().ok()?, Progress::of(text))));
        let due = BTreeMap::<EntityId, _>::from_iter(
            all.filter(|(_, it)| it.due_at <= listed.time.millis()).take(AT_ONCE),
        );
        if due.is_empty() {
            return Ok(Vec::new());
        }
        // The commit in which a character leaves writes its last lines.
        let places = self.read_cells(due.keys().map(|&id| schema::directory(id))).await?;
        let gone =
            BTreeSet::from_iter(due.keys().zip(places).filter(|(_, it)| it.is_empty()).map(|(&id, _)| id));
        let (named, posted) = self.have_others_forget(&gone).await?;
        let (mut batch, mut scrubbed) = (Batch::default(), BTreeSet::new());
        for (id, Progress { wait, .. }) in due {
            let wait = match gone.contains(&id) && !named.contains(&id) {
                true if wait == Some(0) => None,
                true => Some(0),
                false => Some((2 * wait.unwrap_or(0)).clamp(FIRST_WAIT_MILLIS, MAX_WAIT_MILLIS)),
            };
            // What holds one up must not keep its name in the ledger too.
            scrubbed.extend(wait.is_none_or(|it| it >= STUCK_MILLIS).then_some(id));
            let cell = Cell::new(schema::ERASURES, id);
            match wait {
                Some(wait) => {
                    batch.put(cell, format!("{} {wait}", listed.time.millis() + wait.max(FIRST_WAIT_MILLIS)))
                }
                None => batch.delete(cell),
            };
        }
        if !scrubbed.is_empty() {
            self.scrub(&scrubbed).await?;
        }
        self.try_write(&batch).await?;
        Ok(posted)
    }

    /// Only its region can change a character, so each whose notices name one of them gets a letter. Returns the named.
    async fn have_others_forget(
        &self,
        erased: &BTreeSet<EntityId>,
    ) -> Result<(BTreeSet<EntityId>, Vec<Posted>), Error> {
        let (mut reminded, mut posted) = (BTreeSet::new(), Vec::new());
        self.each_entity(|stored| {
            let EntityRecord { id, character, .. } = stored.record;
            let named = character.iter().flat_map(|it| &it.notices).filter_map(named_character);
            let named = named.flat_map(EntityId::try_from).filter(|it| erased.contains(it));
            reminded.extend(named.filter_map(|it| Some((EntityId::try_from(id).ok()?, stored.region?, it))));
        })
        .await?;
        for &(character, region, erased) in &reminded {
            posted.extend(self.write_to(character, region, Body::Forget(erased.into())).await?);
        }
        Ok((reminded.into_iter().map(|(.., named)| named).collect(), posted))
    }

    /// A shared record may have had a person's name or account as its key, which the ledger and the log have copied.
    pub async fn scrub_record_keys(&self, cells: Vec<Cell>, keys: &[String]) -> Result<(), Error> {
        let has_one =
            |name: &str| name.split_once('/').is_some_and(|(_, key)| keys.iter().any(|it| it == key));
        let scrub_lines = |lines: &mut [LedgerLine]| {
            let keepers = lines.iter_mut().flat_map(|line| line.from.iter_mut().chain(&mut line.to));
            keepers.filter(|it| is_shared_record(&it.id) && has_one(&it.name)).for_each(|it| it.name.clear())
        };
        let scrub_request = |it: &mut AdminLogEntry| {
            if it
                .path
                .strip_prefix("/records/")
                .and_then(|it| it.strip_suffix("/actions"))
                .is_some_and(has_one)
            {
                (it.path, it.body) = ("/records/-/-/actions".into(), String::new());
            }
        };
        for cell in cells {
            match cell.table.as_str() {
                schema::ADMIN_LOG => self.rewrite(cell, scrub_request).await?,
                schema::POSTS => self.rewrite(cell, |it: &mut Post| scrub_lines(&mut it.lines)).await?,
                schema::LEDGER => {
                    self.rewrite(cell, |it: &mut LedgerEntry| scrub_lines(&mut it.lines)).await?
                }
                _ => {}
            }
        }
        Ok(())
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
