//! Erases guests who have stayed away.

use std::time::Duration;

use marchland_cluster_proto::Account;
use marchland_space::EntityId;

use crate::{Error, GUEST_PREFIX, Posted, WorldStore, schema};

impl WorldStore {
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
