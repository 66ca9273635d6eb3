//! One atomic, fenced write of a region's changes and letters.

use marchland_cluster_proto::{Commit, Load, Record, Whereabouts};
use marchland_space::{EntityId, RegionId};
use marchland_store::{Batch, Cell, Outcome, Query};
use prost::Message;

use crate::{Error, Posted, Tenure, WorldStore, ledger, mail::Postbag, persistently, schema};

#[derive(Debug)]
pub struct Committed {
    /// Empty if the first answer was lost. Receivers then find the letters by their mailbox heads.
    pub posted: Vec<Posted>,
    /// The answers to the commit's lookups, as of a moment after it landed.
    pub found: Vec<Whereabouts>,
}

/// Someone else has loaded the region. Drop it, and undo nothing: the new owner has all that counts.
#[derive(Debug, PartialEq, Eq)]
pub struct Fenced;

impl WorldStore {
    /// Sends the same batch until its fate is known, however long the store is away.
    pub async fn commit(&self, tenure: &mut Tenure, commit: Commit) -> Result<Committed, Fenced> {
        let mut batch = changes(tenure, &commit);
        let mut postbag = Postbag::default();
        for posting in commit.postings {
            let region = posting.region.parse().expect("regions address letters with a `RegionId`");
            postbag.add(&mut batch, region, posting.letter.unwrap_or_default());
        }
        ledger::write(&mut batch, tenure, commit.ledger);

        let posted = match persistently(|| self.store.write(&batch)).await {
            Outcome::Written(numbers) => postbag.numbered(numbers),
            Outcome::Refused(_) => self.confirm_earlier_try(tenure).await.map(|()| Vec::new())?,
        };
        (tenure.commits, tenure.mail_cursor) = (tenure.commits + 1, commit.mail_cursor);

        let characters = Vec::from_iter(commit.lookups.iter().flat_map(EntityId::try_from));
        Ok(Committed { posted, found: self.look_up(&characters).await })
    }

    /// After a refusal, finds out whether an earlier try of the same commit is the reason.
    async fn confirm_earlier_try(&self, tenure: &Tenure) -> Result<(), Fenced> {
        let queries = [schema::load(tenure.region), schema::commit_count(tenure.region)].map(Query::Cell);
        let answers = persistently(|| self.store.read(&queries)).await.answers;
        let load: Load = schema::message(&answers[0]).map_err(|_| Fenced)?.unwrap_or_default();
        let commits: u64 = schema::text(&answers[1]).map_err(|_| Fenced)?.unwrap_or(0);
        if load == tenure.load && commits == tenure.commits + 1 {
            return Ok(());
        }
        let has_gone_back =
            if load == tenure.load { commits < tenure.commits } else { load.epoch <= tenure.load.epoch };
        if has_gone_back {
            tracing::error!("the store has gone back in time, and has lost commits");
            // If this fails, the next region to notice does it.
            let _ = self.reincarnate(tenure.load.token).await;
        }
        Err(Fenced)
    }

    async fn look_up(&self, characters: &[EntityId]) -> Vec<Whereabouts> {
        if characters.is_empty() {
            return Vec::new();
        }
        let cells = characters.iter().flat_map(|&id| [schema::directory(id), schema::offline(id)]);
        let queries = Vec::from_iter(cells.map(Query::Cell));
        let snapshot = persistently(|| self.store.read(&queries)).await;
        let answers = characters.iter().zip(snapshot.answers.as_chunks().0);
        let found = answers.map(|(&character, [region, offline])| {
            Ok::<_, Error>(Whereabouts {
                character: character.into(),
                region: schema::text::<RegionId>(region)?
                    .map(|region| region.to_string())
                    .unwrap_or_default(),
                offline: schema::message::<Record>(offline)?.and_then(|mut record| record.entities.pop()),
            })
        });
        // With no answer, the region keeps the letters that it holds for that character.
        found
            .filter_map(|found| found.inspect_err(|cause| tracing::error!(%cause, "a lookup failed")).ok())
            .collect()
    }
}

fn changes(tenure: &Tenure, commit: &Commit) -> Batch {
    let region = tenure.region;
    let mut batch = tenure.fenced_batch();
    batch
        .expect(schema::commit_count(region), Some(tenure.commits.to_string().into()))
        .put(schema::commit_count(region), (tenure.commits + 1).to_string());

    let records =
        commit.records.iter().map(|it| (Cell::new(schema::records(region), &it.key), it.record.clone()));
    let id = |bytes| EntityId::try_from(bytes).expect("regions name characters with an `EntityId`");
    let offline = commit.offline.iter().map(|it| {
        (schema::offline(id(&it.character)), it.record.as_ref().map(|record| record.encode_to_vec().into()))
    });
    for (cell, record) in records.chain(offline) {
        match record {
            Some(record) => batch.put(cell, record),
            None => batch.delete(cell),
        };
    }
    for character in commit.deleted.iter().map(id) {
        batch.delete(schema::offline(character)).delete(schema::directory(character));
    }

    if commit.mail_cursor > tenure.mail_cursor {
        batch.put(schema::mail_cursor(region), commit.mail_cursor.to_string());
        for number in tenure.mail_cursor + 1..=commit.mail_cursor {
            batch.delete(Cell::new(schema::mailbox(region), number));
        }
    }
    batch
}
