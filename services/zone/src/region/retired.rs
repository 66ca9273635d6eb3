//! A region that a reshape has left outside the world. It is claimed as any other, but only to pass on what it holds,
//! and then sleeps. Any letter to it, such as the login of a character who went offline there, wakes it again.

use std::{collections::BTreeSet, mem::take, sync::Arc};

use marchland_bus::Topic;
use marchland_cluster_proto::{Commit, Letter, OfflineChange, RecordChange, envelope::Body};
use marchland_durability::WorldStore;
use marchland_game::Game;
use marchland_kernel::reshape::Evacuation;
use marchland_space::{EntityId, RegionId};

use super::{Ending, Failure, RegionTask};

/// How many letters one commit passes on.
const LETTERS_PER_COMMIT: u64 = 1024;

impl RegionTask {
    pub(super) async fn evacuate(&mut self, game: &Arc<Game>) -> Result<Ending, Failure> {
        let (token, store, network) = (self.dice.next_u64(), &self.seams.store, &self.seams.network);
        let claim = match store.has_ground_of(game).await? {
            true => store.claim(self.id, &self.node, token, game.hash.clone()).await?,
            false => None,
        };
        let Some((mut tenure, saved)) = claim else { return Ok(Ending::NotClaimed) };
        let (evacuation, mut mail_cursor) = (Evacuation::of(game, self.id), saved.mail_cursor);
        let (keys, records): (Vec<_>, Vec<_>) = saved.records.into_iter().unzip();
        let (postings, mut letters) = evacuation.empty(records.into_iter());
        let records = keys.into_iter().map(|key| RecordChange { key, content: None }).collect();
        let mut commit = Commit { records, postings, ..Commit::default() };
        loop {
            for mail in store.fetch_mail(self.id, mail_cursor + 1..=mail_cursor + LETTERS_PER_COMMIT).await? {
                if mail.number == mail_cursor + 1 {
                    mail_cursor = mail.number;
                    letters.extend(mail.letter.map(|letter| *letter));
                }
            }
            pass_on((store, self.id), &evacuation, take(&mut letters), &mut commit).await?;
            let commit = Commit { mail_cursor, ..take(&mut commit) };
            let Ok(committed) = store.commit(&mut tenure, commit).await else { return Ok(Ending::Fenced) };
            committed
                .posted
                .into_iter()
                .for_each(|it| network.send(Topic::Inbox(it.region), Body::Mail(it.mail)));
            network.nudge_nodes(&tracing::Span::none());
            let Some(kept) = store.sleep(tenure).await else { return Ok(Ending::Asleep) };
            if !store.has_ground_of(game).await? {
                return Ok(Ending::NotClaimed);
            }
            tenure = kept;
        }
    }
}

/// An offline character goes ahead of its mail. Only its own region may take it out of the store.
async fn pass_on(
    (store, region): (&WorldStore, RegionId),
    evacuation: &Evacuation,
    letters: Vec<Letter>,
    commit: &mut Commit,
) -> Result<(), Failure> {
    for character in BTreeSet::from_iter(letters.iter().flat_map(|it| EntityId::try_from(&it.addressee))) {
        if let Some(record) = store.offline_in(region, character).await? {
            commit.offline.push(OfflineChange { character: character.into(), record: None });
            commit.postings.extend(evacuation.send_family(record));
        }
    }
    commit.postings.extend(letters.into_iter().flat_map(|letter| evacuation.forward(letter)));
    Ok(())
}
