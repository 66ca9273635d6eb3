//! A grant is a letter, posted in one batch with the receipt for its key.

use marchland_cluster_proto::{FORMAT, Grant, GrantReceipt, Letter, TraceContext, letter::Body};
use marchland_space::{EntityId, RegionId};
use marchland_store::{Batch, Query};
use prost::Message;

use crate::{Error, Posted, WorldStore, mail::Outbox, schema};

impl WorldStore {
    pub async fn receipt(&self, key: &str) -> Result<Option<GrantReceipt>, Error> {
        let [receipt] = self.read([Query::Cell(schema::grant(key))]).await?;
        schema::message(&receipt)
    }

    /// `None` if its key has been used. `region` is where the character was last seen.
    pub async fn grant(
        &self,
        (character, region): (EntityId, RegionId),
        grant: Grant,
        trace: Option<TraceContext>,
    ) -> Result<Option<(GrantReceipt, Vec<Posted>)>, Error> {
        let (cell, at_millis) = (schema::grant(&grant.key), self.now().await?.millis());
        let receipt = GrantReceipt {
            format: FORMAT,
            character: character.into(),
            grant: Some(grant.clone()),
            at_millis,
        };
        let (mut batch, mut outbox) = (Batch::default(), Outbox::default());
        batch.expect(cell.clone(), None).put(cell, receipt.encode_to_vec());
        outbox.add(
            &mut batch,
            region,
            Letter { trace, ..Letter::to_character(character, Body::Grant(grant)) },
        );
        Ok(self.post(&batch, outbox).await?.map(|posted| (receipt, posted)))
    }
}
