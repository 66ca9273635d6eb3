//! What one entity can know of another. It is the same for a ghost as for an entity of this region, so no
//! rule that reads figures can tell where a border is.

use bevy_ecs::{prelude::*, query::QueryData};
use bytes::{Buf, BufMut};
use marchland_game::Faction;
use marchland_space::{EntityId, Vec2, Vec3, Vec3Swizzles, facing};

use crate::{
    entity::{Handoffs, NetId},
    movement::Placement,
    npcs::{Mind, words::Packed},
    physics::bodies::Rigid,
    players::{session::Session, timers::Timers},
    vitals::Health,
};

/// What a search can ask for, a bit each. The lowest six are the factions of living NPCs.
pub mod marks {
    pub const NPC: u16 = 0b11_1111;
    /// A living one.
    pub const CHARACTER: u16 = 1 << 6;
    pub const BODY: u16 = 1 << 7;
    pub const FALLEN: u16 = 1 << 8;
    pub const WOUNDED: u16 = 1 << 9;
    pub const HIDDEN: u16 = 1 << 10;
    pub const LEADER: u16 = 1 << 11;
    pub const FIGHTING: u16 = 1 << 12;
    /// These two only while it sees its target, or allies could keep each other hunting for ever.
    pub const CALLING: u16 = 1 << 13;
    pub const SHARING: u16 = 1 << 14;
    pub const ANY: u16 = u16::MAX;

    pub fn of(faction: super::Faction) -> u16 {
        1 << faction as u16
    }
}

/// A player, an NPC or a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub id: EntityId,
    pub position: Vec3,
    pub yaw: f32,
    pub handoffs: u32,
    pub marks: u16,
    /// The hash of whom an NPC fights or flees.
    pub target: u16,
    pub faction: Faction,
    pub group: u8,
}

impl Figure {
    const BYTES: usize = 42;

    pub fn has(&self, marks: u16) -> bool {
        self.marks & marks != 0
    }

    pub fn point(&self) -> Vec2 {
        self.position.xz()
    }

    pub fn has_its_back_to(&self, point: Vec2) -> bool {
        facing(self.yaw).dot(point - self.point()) < 0.0
    }

    pub fn pack(&self, bytes: &mut Vec<u8>) {
        let mut packed = [0; Self::BYTES];
        let mut rest = &mut packed[..];
        rest.put_slice(self.id.0.as_bytes());
        self.position.extend(self.yaw).to_array().into_iter().for_each(|number| rest.put_f32_le(number));
        rest.put_u32_le(self.handoffs);
        rest.put_u16_le(self.marks);
        rest.put_u16_le(self.target);
        rest.put_slice(&[self.faction.into_bits(), self.group]);
        bytes.extend_from_slice(&packed);
    }

    pub fn unpack_all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.as_chunks::<{ Self::BYTES }>().0.iter().map(|packed| {
            let mut rest = &packed[..];
            Self {
                id: EntityId::from_bytes(rest.get_u128().to_be_bytes()),
                position: Vec3::new(rest.get_f32_le(), rest.get_f32_le(), rest.get_f32_le()),
                yaw: rest.get_f32_le(),
                handoffs: rest.get_u32_le(),
                marks: rest.get_u16_le(),
                target: rest.get_u16_le(),
                faction: Faction::from_bits(rest.get_u8()),
                group: rest.get_u8(),
            }
        })
    }

    pub fn of(entity: EntityRef) -> Option<Self> {
        let is_figure = entity.contains::<Health>() || entity.contains::<Rigid>();
        entity.get_components::<Looks>().ok().filter(|_| is_figure).map(|looks| looks.figure())
    }
}

/// Never 0, which stands for nobody.
pub fn short_hash(id: EntityId) -> u16 {
    (id.seed() as u16).max(1)
}

pub type IsFigure = Or<(With<Health>, With<Rigid>)>;

#[derive(QueryData)]
pub struct Looks {
    pub id: &'static NetId,
    pub placement: &'static Placement,
    handoffs: &'static Handoffs,
    health: Option<&'static Health>,
    mind: Option<&'static Mind>,
    timers: Option<&'static Timers>,
    is_online: Has<Session>,
}

impl LooksItem<'_, '_> {
    #[inline]
    pub fn figure(&self) -> Figure {
        let own_marks = match (self.mind, self.timers) {
            (Some(mind), _) => mind.marks(),
            (None, Some(timers)) if timers.0.concealed_for > 0.0 => marks::CHARACTER | marks::HIDDEN,
            (None, _) => marks::CHARACTER,
        };
        let marks = match self.health {
            None => marks::BODY,
            // It is in the World only to receive its mail.
            Some(_) if self.timers.is_some() && !self.is_online => 0,
            Some(health) if !health.is_alive() => marks::FALLEN,
            Some(health) if health.is_wounded() => own_marks | marks::WOUNDED,
            Some(_) => own_marks,
        };
        let side = if self.health.is_some() { Faction::Player } else { Faction::Neutral };
        Figure {
            id: self.id.0,
            position: self.placement.position,
            yaw: self.placement.yaw,
            handoffs: self.handoffs.0,
            marks,
            target: self.mind.map_or(0, |mind| mind.combat.target()),
            faction: self.mind.map_or(side, Mind::faction),
            group: self.mind.map_or(0, |mind| mind.social.group()),
        }
    }
}
