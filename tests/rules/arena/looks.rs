//! What is shown.

use marchland_cluster_proto::Durable;
use marchland_protocol::{
    Behaviour, Emotion, Entity, EntityKind, Event, EventKind, OwnState, Stance, notice,
};
use marchland_space::{EntityId, Vec2, Vec3, Vec3Swizzles, ZoneId, wire};

use super::Arena;

impl Arena {
    pub(super) fn summary(&self) -> String {
        let line = |(&id, (zone, it)): (&EntityId, &(ZoneId, Entity))| {
            format!(
                "{} in {zone} at {} {:?} {:?}\n",
                it.description.as_ref().unwrap().asset,
                self.position(id),
                it.health,
                it.demeanour
            )
        };
        self.shown.iter().map(line).collect()
    }

    /// By asset, in the order of their ids.
    pub fn all(&self, asset: &str) -> Vec<EntityId> {
        self.shown
            .keys()
            .copied()
            .filter(|&id| self.entity(id).description.as_ref().unwrap().asset == asset)
            .collect()
    }

    #[track_caller]
    pub fn the(&self, asset: &str) -> EntityId {
        let [only] = self.all(asset)[..] else { panic!("there are {} of {asset}", self.all(asset).len()) };
        only
    }

    pub fn exists(&self, id: EntityId) -> bool {
        self.shown.contains_key(&id)
    }

    #[track_caller]
    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.shown[&id].1
    }

    pub fn kind(&self, id: EntityId) -> EntityKind {
        self.entity(id).description.as_ref().unwrap().kind()
    }

    pub fn zone(&self, id: EntityId) -> ZoneId {
        self.shown[&id].0
    }

    pub fn position(&self, id: EntityId) -> Vec3 {
        wire::position(&self.entity(id).pose.unwrap())
    }

    pub fn point(&self, id: EntityId) -> Vec2 {
        self.position(id).xz()
    }

    pub fn distance_to(&self, id: EntityId, x: f32, z: f32) -> f32 {
        self.point(id).distance(Vec2::new(x, z))
    }

    pub fn gap(&self, one: EntityId, other: EntityId) -> f32 {
        self.point(one).distance(self.point(other))
    }

    pub fn animation(&self, id: EntityId) -> u32 {
        self.entity(id).pose.unwrap().animation
    }

    pub fn health(&self, id: EntityId) -> u32 {
        self.entity(id).health.unwrap().current
    }

    pub fn emotion(&self, id: EntityId) -> Emotion {
        self.entity(id).demeanour.unwrap().emotion()
    }

    pub fn stance(&self, id: EntityId) -> Stance {
        self.entity(id).demeanour.unwrap().stance()
    }

    pub fn behaviour(&self, id: EntityId) -> Behaviour {
        self.entity(id).demeanour.unwrap().behaviour()
    }

    /// In metres per second, over the next `seconds`.
    pub fn speed(&mut self, id: EntityId, seconds: f32) -> f32 {
        let start = self.point(id);
        self.run(seconds);
        self.point(id).distance(start) / seconds
    }

    /// How many of an item lie on the ground.
    pub fn lying(&self, item: &str) -> u32 {
        self.all(item).into_iter().map(|id| self.entity(id).description.as_ref().unwrap().quantity).sum()
    }

    pub fn events_of(&self, kind: EventKind, subject: EntityId) -> Vec<(f32, Event)> {
        self.events
            .iter()
            .filter(|(_, it)| it.kind() == kind && it.subject == subject.0.as_bytes()[..])
            .cloned()
            .collect()
    }

    pub fn wounds(&self, victim: EntityId) -> Vec<f32> {
        self.events_of(EventKind::Damaged, victim).into_iter().map(|(_, event)| event.amount).collect()
    }

    /// Waits for this many more, and returns their damage.
    #[track_caller]
    pub fn next_wounds(&mut self, victim: EntityId, count: usize) -> Vec<f32> {
        let before = self.wounds(victim).len();
        self.until(|it| it.wounds(victim).len() >= before + count);
        self.wounds(victim)[before..before + count].to_vec()
    }

    pub fn own(&self, player: EntityId) -> OwnState {
        self.players[&player].own
    }

    pub fn durable(&self, player: EntityId) -> &Durable {
        &self.players[&player].durable
    }

    pub fn notices(&self, player: EntityId) -> impl Iterator<Item = &notice::Body> {
        self.durable(player).notices.iter().filter_map(|notice| notice.body.as_ref())
    }
}
