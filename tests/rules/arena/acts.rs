//! What can be done.

use marchland_cluster_proto::{EntityRecord, Letter, Login, Logout, SessionRecord, letter::Body};
use marchland_protocol::{Attack, Command, ErrorCode, EventKind, UseAbility, command::Action, notice};
use marchland_space::{EntityId, Intent, Random, Vec2, Vec3Swizzles, wire};

use marchland::unstable::vitals::{Assailant, Hit};
use marchland_value::codec::Packet;

use super::{Arena, PATIENCE, Player};
use crate::support::games::{Character, at};

impl Arena {
    pub fn join(&mut self, class: &str, x: f32, z: f32) -> EntityId {
        let mut character = at(x, z).with_health(self.regions.game.players.health.max);
        character.entity.class = class.into();
        self.join_as(character)
    }

    pub fn join_as(&mut self, mut character: Character) -> EntityId {
        let id = EntityId::random(&mut Random::new(self.players.len() as u64));
        let session = SessionRecord {
            time_left: 300.0,
            credited_at_millis: self.micros() / 1000,
            ..SessionRecord::default()
        };
        (character.role.generation, character.role.session) = (1, Some(session));
        let record = EntityRecord { id: id.into(), ..character.into_record() };
        let region = self.regions.game.start_zone().1.region_at(wire::vec3(record.position).xz());
        self.regions.post(region, Letter::to_region(Body::Arrival(Box::new(record))));
        self.players.insert(id, Player { generation: 1, steps: 1, ..Player::default() });
        // Until its neighbours have heard of it too.
        (0..2).for_each(|_| self.step());
        id
    }

    pub fn log_out(&mut self, player: EntityId) {
        let logout = Logout { generation: self.players[&player].generation, ..Logout::default() };
        self.regions
            .post(self.regions.region_of(&player.into()), Letter::to_character(player, Body::Logout(logout)));
        self.until(|it| !it.exists(player));
    }

    pub fn log_in(&mut self, player: EntityId) {
        let generation = &mut self.players.get_mut(&player).unwrap().generation;
        *generation += 1;
        let login =
            Letter::to_character(player, Body::Login(Login { generation: *generation, ..Login::default() }));
        self.regions.post(self.regions.region_of(&player.into()), login);
        self.until(|it| it.durable(player).generation == it.players[&player].generation);
    }

    /// Until told otherwise.
    pub fn hold(&mut self, player: EntityId, intent: Intent) {
        self.players.get_mut(&player).unwrap().intent = intent;
    }

    /// Sends nothing for a second, and then that second's steps at once.
    pub fn lurch(&mut self, player: EntityId, intent: Intent) {
        for (steps, intent, seconds) in [
            (0, intent, 1.2),
            (self.staging.tick_rate.into(), intent, self.regions.game.tick_seconds()),
            (1, Intent::default(), 0.5),
        ] {
            let sender = self.players.get_mut(&player).unwrap();
            (sender.steps, sender.intent) = (steps, intent);
            self.run(seconds);
        }
    }

    /// Stops there, or on being teleported.
    #[track_caller]
    pub fn walk_to(&mut self, player: EntityId, x: f32, z: f32) {
        let (start, leaps) = (self.now(), self.events_of(EventKind::Teleported, player).len());
        while self.distance_to(player, x, z) > 0.3
            && self.events_of(EventKind::Teleported, player).len() == leaps
        {
            assert!(self.now() - start < PATIENCE, "stuck at {}", self.point(player));
            self.hold(player, Intent::walk((Vec2::new(x, z) - self.point(player)).normalize()));
            self.step();
            self.hold(player, Intent::default());
        }
    }

    pub fn issue(&mut self, player: EntityId, action: Action) -> u64 {
        let commands = &mut self.players.get_mut(&player).unwrap().commands;
        commands.push(Command { number: commands.len() as u64 + 1, action: Some(action) });
        commands.len() as u64
    }

    #[track_caller]
    pub fn result_of(&mut self, player: EntityId, command: u64) -> Result<(), ErrorCode> {
        let result = |it: &Self| {
            it.notices(player).find_map(|notice| match notice {
                notice::Body::Result(result) if result.command == command => {
                    Some(result.refusal.as_ref().map(|it| it.code()))
                }
                _ => None,
            })
        };
        self.until(|it| result(it).is_some());
        result(self).unwrap().map_or(Ok(()), Err)
    }

    #[track_caller]
    pub fn command(&mut self, player: EntityId, action: Action) -> Result<(), ErrorCode> {
        let number = self.issue(player, action);
        self.result_of(player, number)
    }

    pub fn attack(&mut self, player: EntityId, target: EntityId) -> Result<(), ErrorCode> {
        self.command(player, attack(target))
    }

    pub fn use_ability(&mut self, player: EntityId, target: Option<EntityId>) -> Result<(), ErrorCode> {
        self.command(
            player,
            Action::UseAbility(UseAbility {
                target: target.map(Into::into).unwrap_or_default(),
                seen_micros: 0,
            }),
        )
    }

    /// Sends a hit as a neighbouring region would, whatever the distance.
    pub fn inflict(&mut self, target: EntityId, source: Option<EntityId>, hit: Hit) {
        let source = source.map(|id| Assailant {
            id,
            position: self.position(id),
            is_player: self.players.contains_key(&id),
        });
        let body = marchland_kernel::mail::body_of(Packet::of("hit", &Hit { source, ..hit }));
        let letter = Letter { by_sight: true, hops: 1, ..Letter::to_character(target, body) };
        let owner = self
            .regions
            .records()
            .find(|(_, it)| it.entities.iter().any(|it| it.id == letter.addressee))
            .map(|(region, _)| region);
        let layout = self.regions.game.zone(self.zone(target)).unwrap().1;
        self.regions.post(owner.unwrap_or(layout.region_at(self.point(target))), letter);
    }

    /// Returns once that shows.
    pub fn hurt(&mut self, target: EntityId, source: Option<EntityId>, damage: f32) {
        self.inflict(target, source, Hit { damage, ..Hit::default() });
        self.next_wounds(target, 1);
    }
}

pub fn attack(target: EntityId) -> Action {
    Action::Attack(Attack { target: target.into(), seen_micros: 0 })
}
