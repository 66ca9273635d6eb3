//! Neighbours' entities near the border, read-only. Each tick's strip is absolute, so a lost one
//! needs no repair.

use std::{collections::BTreeMap, sync::OnceLock};

use bevy_ecs::prelude::*;
use foldhash::HashMap;
use marchland_cluster_proto::{BorderStrip, GhostBody, GhostItem, PassingGhost};
use marchland_game::GHOST_MARGIN_METRES;
use marchland_space::{EntityId, ObjectId, RegionId};

use super::strip;
use crate::{
    entity::{self, Entities},
    figure::Figure,
    scripts::dossiers::{self, Mirror},
    setting::{Setting, Tick},
};

/// How long a ghost is believed without news.
const LIFETIME_SECONDS: u64 = 1;

#[derive(Resource, Default)]
pub struct Ghosts {
    pub strips: BTreeMap<RegionId, BorderStrip>,
    /// Entities handed off a moment ago, which may be in nobody's strip while their letter travels.
    pub passing: Vec<PassingGhost>,
    /// The latest account of each figure that is near, and is not this region's own.
    mirrored: HashMap<EntityId, Mirrored>,
    /// The regions that `mirrored` points to.
    owners: Vec<RegionId>,
    /// Once a script has asked, in this tick.
    dossiers: OnceLock<Mirror>,
}

struct Mirrored {
    figure: Figure,
    owner: u32,
}

impl Ghosts {
    pub fn receive(&mut self, strip: BorderStrip) {
        let Ok(from) = strip.region.parse() else { return };
        if self.strips.get(&from).is_none_or(|held| (held.epoch, held.tick) < (strip.epoch, strip.tick)) {
            self.strips.insert(from, strip);
        }
    }

    pub fn is_depleted(&self, object: ObjectId) -> bool {
        self.strips.values().any(|strip| strip.depleted.contains(&object.into()))
    }

    /// In no fixed order.
    pub fn figures(&self) -> impl Iterator<Item = Figure> {
        self.mirrored.values().map(|mirrored| mirrored.figure)
    }

    pub fn bodies(&self) -> impl Iterator<Item = (EntityId, &GhostBody)> {
        let passing = self.passing.iter().filter_map(|passing| passing.body.as_ref());
        passing.chain(self.strips.values().flat_map(|strip| &strip.bodies)).filter_map(|body| {
            let id = EntityId::try_from(&body.id).ok()?;
            (self.mirrored.get(&id)?.figure.handoffs == body.handoffs).then_some((id, body))
        })
    }

    pub fn dossiers(&self, setting: &Setting) -> &Mirror {
        self.dossiers.get_or_init(|| {
            let passing =
                self.passing.iter().filter_map(|passing| Some((passing.to.parse().ok()?, &passing.dossier)));
            let strips = self.strips.iter().map(|(&region, strip)| (region, &strip.dossiers));
            Mirror::of(passing.chain(strips), setting.area.grown(GHOST_MARGIN_METRES))
        })
    }

    fn mirror(&mut self, setting: &Setting, own: &Entities) {
        self.dossiers.take();
        self.mirrored.clear();
        self.owners.clear();
        let near = setting.area.grown(GHOST_MARGIN_METRES);
        let passing =
            self.passing.iter().filter_map(|passing| Some((passing.to.parse().ok()?, &passing.figure)));
        for (region, figures) in
            passing.chain(self.strips.iter().map(|(&region, strip)| (region, &strip.figures)))
        {
            let owner = self.owners.len() as u32;
            self.owners.push(region);

            for figure in
                Figure::unpack_all(figures).filter(|it| near.contains(it.point()) && !own.contains(it.id))
            {
                let known = self.mirrored.entry(figure.id).or_insert(Mirrored { figure, owner });
                if figure.handoffs > known.figure.handoffs {
                    *known = Mirrored { figure, owner };
                }
            }
        }
    }
}

/// A figure of this region or a ghost, and the region to write to about it.
pub fn sight(world: &World, id: EntityId) -> Option<(RegionId, Figure)> {
    if let Some(entity) = entity::find(world, id) {
        return Some((world.resource::<Setting>().region, Figure::of(world.entity(entity))?));
    }
    let Ghosts { mirrored, owners, .. } = world.resource();
    mirrored.get(&id).map(|mirrored| (owners[mirrored.owner as usize], mirrored.figure))
}

/// Likewise, for an item on the ground.
pub fn sight_item(world: &World, id: EntityId) -> Option<(RegionId, GhostItem)> {
    if let Some(entity) = entity::find(world, id) {
        return Some((world.resource::<Setting>().region, strip::item_of(world.entity(entity))?));
    }
    world.resource::<Ghosts>().strips.iter().find_map(|(&region, strip)| {
        Some((region, strip.items.iter().find(|item| item.id == id.0.as_bytes()[..])?.clone()))
    })
}

pub(super) fn remember_passing(world: &mut World, entity: Entity, to: RegionId) {
    let (mut packed, mut dossier) = (Vec::new(), Vec::new());
    Figure::of(world.entity(entity)).inspect(|figure| figure.pack(&mut packed));
    dossiers::write(world, world.entity(entity), &mut dossier);
    if packed.is_empty() && dossier.is_empty() {
        return;
    }
    let passing = PassingGhost {
        tick: world.resource::<Tick>().number,
        to: to.to_string(),
        figure: packed.into(),
        dossier: dossier.into(),
        body: strip::body_of(world.entity(entity)),
    };
    world.resource_mut::<Ghosts>().passing.push(passing);
}

pub fn fade_old_ghosts(tick: Res<Tick>, setting: Res<Setting>, mut ghosts: ResMut<Ghosts>) {
    let is_fresh =
        |since: u64| tick.number.abs_diff(since) <= LIFETIME_SECONDS * u64::from(setting.game.tick_rate);
    ghosts.passing.retain(|passing| is_fresh(passing.tick));
    // The epoch stays, so that a fenced owner's strips remain ignored.
    for strip in ghosts.strips.values_mut().filter(|strip| !is_fresh(strip.tick)) {
        *strip = BorderStrip {
            epoch: strip.epoch,
            region: std::mem::take(&mut strip.region),
            ..BorderStrip::default()
        };
    }
}

pub fn mirror_ghosts(setting: Res<Setting>, own: Res<Entities>, mut ghosts: ResMut<Ghosts>) {
    ghosts.mirror(&setting, &own);
}

/// An entity that has just arrived is no longer a ghost.
pub fn forget(world: &mut World, id: EntityId) {
    world.resource_mut::<Ghosts>().mirrored.remove(&id);
}
