//! Regions' numbered mailboxes.

use std::ops::RangeInclusive;

use marchland_cluster_proto::{FORMAT, Letter, Mail};
use marchland_space::{EntityId, RegionId};
use marchland_store::{Batch, Cell, Outcome, Query};
use prost::Message;

use crate::{Error, Saved, Tenure, WorldStore, schema};

/// A letter that is safely in a mailbox, so a copy may now go out on the bus.
#[derive(Debug)]
pub struct Posted {
    pub region: RegionId,
    pub mail: Mail,
}

/// The letters of one batch, until the store has numbered them.
#[derive(Default)]
pub(crate) struct Postbag(Vec<(RegionId, Letter)>);

impl Postbag {
    /// Appends the letter, wakes its region and, if it carries a character, says where that now is.
    pub fn add(&mut self, batch: &mut Batch, region: RegionId, letter: Letter) {
        batch
            .append(schema::mail_head(region), schema::mailbox(region), letter.encode_to_vec())
            .put(schema::awake(region), "");
        for character in letter.carried_characters().flat_map(EntityId::try_from) {
            batch.put(schema::directory(character), region.to_string());
        }
        self.0.push((region, letter));
    }

    pub fn numbered(self, numbers: Vec<u64>) -> Vec<Posted> {
        let posted = |((region, letter), number)| Posted {
            region,
            mail: Mail { number, letter: Some(Box::new(letter)) },
        };
        self.0.into_iter().zip(numbers).map(posted).collect()
    }
}

impl WorldStore {
    /// Those of these letters that are in the mailbox. One that cannot be read is set aside.
    pub async fn fetch_mail(
        &self,
        region: RegionId,
        numbers: RangeInclusive<u64>,
    ) -> Result<Vec<Mail>, Error> {
        let cells = numbers.clone().map(|number| Query::Cell(Cell::new(schema::mailbox(region), number)));
        let answers = self.store.read(&Vec::from_iter(cells)).await?.answers;
        let mut mail = Vec::new();
        for (number, answer) in numbers.zip(answers) {
            match schema::message(&answer) {
                Ok(letter) => {
                    mail.extend(letter.map(|letter| Mail { number, letter: Some(Box::new(letter)) }))
                }
                Err(cause) => self.set_aside(region, number, &cause.to_string()).await?,
            }
        }
        Ok(mail)
    }

    /// Keeps the letter, whole, for an operator, and leaves a blank one in its place so that the mail
    /// behind it flows.
    pub async fn set_aside(&self, region: RegionId, number: u64, cause: &str) -> Result<(), Error> {
        let (cell, name) = (Cell::new(schema::mailbox(region), number), format!("{region}#{number}"));
        let [letter] = self.read([Query::Cell(cell.clone())]).await?;
        let Some(bytes) = schema::raw(&letter) else { return Ok(()) };
        let (mut batch, kept) = (Batch::default(), Cell::new(schema::SET_ASIDE, &name));
        batch.expect(cell.clone(), Some(bytes.clone())).expect(kept.clone(), None);
        batch.put(kept, bytes).put(cell, Letter { format: FORMAT, ..Letter::default() }.encode_to_vec());
        if let Outcome::Written(_) = self.store.write(&batch).await? {
            report_set_aside(&name, cause);
        }
        Ok(())
    }

    /// Sets aside the letters that the region holds for `character`, in the store and in `saved`.
    pub async fn set_aside_held(
        &self,
        tenure: &Tenure,
        saved: &mut Saved,
        character: EntityId,
    ) -> Result<(), Error> {
        let (mut batch, name) =
            (tenure.fenced_batch(), format!("{}#{character}.{}", tenure.region, tenure.load.epoch));
        for (key, record) in saved.records.iter_mut().filter(|(_, record)| !record.held.is_empty()) {
            let letters =
                record.held.extract_if(.., |letter| EntityId::try_from(&letter.addressee) == Ok(character));
            for (index, letter) in letters.enumerate() {
                batch.put(Cell::new(schema::SET_ASIDE, format!("{name}.{index}")), letter.encode_to_vec());
            }
            batch.put(Cell::new(schema::records(tenure.region), key), record.encode_to_vec());
        }
        if let Outcome::Written(_) = self.store.write(&batch).await? {
            report_set_aside(&name, "delivering it crashes its region");
        }
        Ok(())
    }
}

fn report_set_aside(letter: &str, cause: &str) {
    tracing::error!(letter, cause, "a letter has been set aside");
    metrics::counter!("marchland_letters_set_aside_total").increment(1);
}
