//! A cluster's players, and what the store says of them.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use marchland_client::Login;
use marchland_cluster_proto::{Account, EntityRecord, FORMAT, Record, stock::Stock};
use marchland_durability::WorldStore;
use marchland_gateway::{Address, Door, door};
use marchland_protocol::{ClientMessage, ErrorCode, RosterEntry};
use marchland_space::{EntityId, Random, Vec3Swizzles, ZoneId, wire};
use marchland_store::{Batch, Cell, Query, Store};
use prost::Message;
use sha2::{Digest, Sha256};

use super::{Cluster, Service};
use crate::support::{eventually, games::Character, player::Player};

impl Cluster {
    pub fn connect(&self) -> Player {
        Player::connect(self.next_door(), None)
    }

    /// Always to the first gateway.
    pub fn connect_from(&self, ip: &str) -> Player {
        let door = self.processes[&self.running(Service::Gateway)[0]].door.clone();
        Player::connect(door, Address::of(ip.parse().unwrap(), &[]))
    }

    pub fn resume(&self, player: &mut Player) {
        player.resume(self.next_door());
    }

    pub fn follow_redirect(&self, player: &mut Player) {
        player.follow_redirect(|url| {
            let gateway = self.processes.iter().find(|&(&number, _)| url == Self::public_url(number));
            gateway.map_or_else(|| door(self.limits, self.game.tick_rate).0, |(_, it)| it.door.clone())
        });
    }

    pub fn public_url(gateway: u64) -> String {
        format!("ws://gateway-{gateway}/ws")
    }

    /// Each gateway's in turn. With none running, one that leads nowhere.
    fn next_door(&self) -> Door {
        let (gateways, turn) =
            (self.running(Service::Gateway), self.connections.fetch_add(1, Relaxed) as usize);
        turn.checked_rem(gateways.len()).map_or_else(
            || door(self.limits, self.game.tick_rate).0,
            |index| self.processes[&gateways[index]].door.clone(),
        )
    }

    /// Returns once the player is ready.
    pub async fn log_in(&self, login: Login) -> Player {
        let player = self.connect();
        player.send(login.message());
        player.until("the whole view", |session| session.is_ready()).await;
        player
    }

    pub async fn refusal_of(&self, hello: impl Into<ClientMessage>) -> ErrorCode {
        let player = self.connect();
        player.send(hello.into());
        player.goodbye().await
    }

    pub async fn join(&self, character: Character) -> Player {
        self.log_in(Login::token(self.plant(character).await)).await
    }

    /// Stores an offline character and its guest account, and returns the token.
    pub async fn plant(&self, character: Character) -> String {
        let id = EntityId::random(&mut Random::named(self.next_number(), "planted"));
        let (token, record) =
            (format!("token of {id}"), EntityRecord { id: id.into(), ..character.into_record() });
        let region = self.game.start_zone().1.region_at(wire::vec3(record.position).xz());
        let account = Account {
            format: FORMAT,
            characters: vec![RosterEntry { id: id.into(), ..RosterEntry::default() }],
            ..Account::default()
        };
        let (mut batch, holder) =
            (Batch::default(), format!("guest:{}", hex::encode(Sha256::digest(&token))));
        record.for_each_stack(&mut |_, it| _ = batch.add(Cell::new("made", &it.item), it.quantity.into()));
        batch
            .put(Cell::new("accounts", &holder), account.encode_to_vec())
            .put(Cell::new("holders", id), holder)
            .put(Cell::new("directory", id), region.to_string())
            .put(Cell::new("offline", id), Record::of(vec![record]).encode_to_vec());
        self.faulty(&self.store, &Arc::default()).write(&batch).await.unwrap();
        token
    }

    /// Waits until the character has left the world.
    pub async fn offline_record(&self, character: EntityId) -> EntityRecord {
        let query = [Query::Cell(Cell::new("offline", character))];
        let (_, record) =
            eventually("the logout", async || self.store.read(&query).await.unwrap().answers[0].pop()).await;
        Record::decode(record).unwrap().entities.remove(0)
    }

    /// Waits until that is saved, and returns the way back in.
    pub async fn log_out(&self, player: Player) -> Login {
        let (id, token) = (player.id(), player.token());
        player.leave();
        self.offline_record(id).await;
        Login::token(token)
    }

    pub async fn relog(&self, player: Player) -> Player {
        self.log_in(self.log_out(player).await).await
    }

    /// Every entity of the start zone and of every other region that is awake, as last committed.
    pub async fn saved_entities_by_zone(&self) -> Vec<(ZoneId, EntityRecord)> {
        let (layout, mut entities) = (self.game.start_zone().1, Vec::new());
        let elsewhere =
            self.world().survey().await.unwrap().awake.into_iter().filter(|it| it.zone != layout.zone);
        for region in layout.regions_in(layout.bounds).chain(elsewhere) {
            let saved = self.world().saved(region).await.unwrap();
            entities.extend(
                saved.records.into_iter().flat_map(|(_, record)| record.entities).map(|it| (region.zone, it)),
            );
        }
        entities
    }

    pub async fn saved_entities(&self) -> Vec<EntityRecord> {
        self.saved_entities_by_zone().await.into_iter().map(|(_, entity)| entity).collect()
    }

    pub async fn until_every_region_sleeps(&self) {
        eventually("sleep", async || self.world().survey().await.unwrap().awake.is_empty().then_some(()))
            .await;
    }

    pub fn world(&self) -> WorldStore {
        WorldStore::new(Arc::clone(&self.store))
    }
}
