//! How a gateway that is cut off from the bus learns that another could take its players.

use marchland_store::{Batch, Query};

use crate::{Error, WorldStore, schema};

impl WorldStore {
    pub async fn send_gateway_heartbeat(&self) -> Result<(), Error> {
        self.store.write(Batch::default().add(schema::gateway_heartbeats(), 1)).await?;
        Ok(())
    }

    /// Of all gateways together. It rises for as long as one is ready.
    pub async fn gateway_heartbeats(&self) -> Result<u64, Error> {
        let [count] = self.read([Query::Cell(schema::gateway_heartbeats())]).await?;
        Ok(schema::text(&count)?.unwrap_or(0))
    }
}
