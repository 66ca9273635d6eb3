//! An action from outside is a letter, posted in one batch with the receipt for its key. The commit that holds what it
//! has done completes the receipt.

use marchland_cluster_proto::{Action, ActionReceipt, FORMAT, Letter, letter::Body};
use marchland_space::RegionId;
use marchland_store::{Batch, Cell, Query};
use prost::Message;

use crate::{Error, Posted, WorldStore, mail::Outbox, schema};

pub(crate) fn write(batch: &mut Batch, receipt: &ActionReceipt) {
    batch.put(Cell::new(schema::ACTIONS, &receipt.key), receipt.encode_to_vec());
}

impl WorldStore {
    pub async fn action_receipt(&self, key: &str) -> Result<Option<ActionReceipt>, Error> {
        let [receipt] = self.read([Query::Cell(Cell::new(schema::ACTIONS, key))]).await?;
        schema::message(&receipt)
    }

    /// Does nothing if the receipt's key has been used. `region` is where its target was last seen.
    pub async fn send_action(
        &self,
        region: RegionId,
        action: Action,
        receipt: ActionReceipt,
    ) -> Result<Vec<Posted>, Error> {
        let receipt = ActionReceipt { format: FORMAT, at_millis: self.now().await?.millis(), ..receipt };
        let (mut batch, mut outbox, target) = (Batch::default(), Outbox::default(), receipt.target.clone());
        write(batch.expect(Cell::new(schema::ACTIONS, &receipt.key), None), &receipt);
        let body = Body::Action(Action { receipt: Some(receipt), ..action });
        outbox.add(&mut batch, region, Letter::to_character(target, body));
        Ok(self.post(&batch, outbox).await?.unwrap_or_default())
    }
}
