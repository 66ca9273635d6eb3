//! What a region shows its neighbours: the state of all that is near its border.

use bevy_ecs::{prelude::*, query::Allow};
use marchland_cluster_proto::{BorderStrip, GhostBody, GhostItem};
use marchland_game::GHOST_MARGIN_METRES;
use marchland_space::{Vec2, Vec3Swizzles, wire};

use super::ghosts::Ghosts;
use crate::{
    entity::{Handoffs, NetId, Parts, traits::Dormant},
    figure::{IsFigure, Looks},
    harvest::objects::Depleted,
    items::ground::GroundItem,
    movement::Placement,
    physics::bodies::Rigid,
    scripts::dossiers::{self, DormantDossiers, Filed},
    setting::{Setting, Tick},
};

/// This tick's strip, with no epoch yet. `None` if it is as empty as the last one.
#[derive(Resource, Default)]
pub struct Outgoing(pub Option<BorderStrip>);

type HasDetails = Or<(With<Depleted>, With<GroundItem>, With<Rigid>)>;

type Placed<'a> = (Entity, &'a Placement);

pub fn draw_strip(
    world: &World,
    (tick, setting, ghosts): (Res<Tick>, Res<Setting>, Res<Ghosts>),
    figures: Query<Looks, (IsFigure, Allow<Dormant>)>,
    things: Query<EntityRef, HasDetails>,
    (filed, dormant): (Query<Placed, With<Filed>>, Query<Placed, With<Dormant>>),
    mut published_any: Local<bool>,
) -> Option<BorderStrip> {
    // Nobody is beyond the edge of the zone.
    let (bounds, mut inner) = (setting.layout.bounds, setting.area.grown(-GHOST_MARGIN_METRES));
    inner.min = Vec2::select(setting.area.min.cmple(bounds.min), Vec2::NEG_INFINITY, inner.min);
    inner.max = Vec2::select(setting.area.max.cmpge(bounds.max), Vec2::INFINITY, inner.max);
    let is_near_border = |placement: &Placement| !inner.contains(placement.position.xz());

    let (mut strip, mut packed) = (BorderStrip::default(), Vec::new());
    figures
        .iter()
        .filter(|looks| is_near_border(looks.placement))
        .for_each(|looks| looks.figure().pack(&mut packed));
    for thing in things.iter().filter(|thing| is_near_border(thing.part())) {
        strip.depleted.extend(thing.get::<Depleted>().and_then(|depleted| depleted.0.object));
        strip.items.extend(item_of(thing));
        strip.bodies.extend(body_of(thing));
    }
    let file = |mut encoded: Vec<u8>, (entity, placement): Placed| {
        if is_near_border(placement) {
            dossiers::write(world, world.entity(entity), &mut encoded);
        }
        encoded
    };
    let of_the_dormant =
        world.resource::<DormantDossiers>().0.get_or_init(|| dormant.iter().fold(Vec::new(), file));
    let mut encoded = filed.iter().fold(of_the_dormant.clone(), file);
    for passing in &ghosts.passing {
        encoded.extend_from_slice(&passing.dossier);
        packed.extend_from_slice(&passing.figure);
        strip.bodies.extend(passing.body.clone());
    }
    (strip.figures, strip.dossiers) = (packed.into(), encoded.into());
    let any = strip != BorderStrip::default();
    (std::mem::replace(&mut *published_any, any) || any).then(|| BorderStrip {
        region: setting.region.to_string(),
        tick: tick.number,
        ..strip
    })
}

pub fn post_strip(In(strip): In<Option<BorderStrip>>, mut outgoing: ResMut<Outgoing>) {
    outgoing.0 = strip;
}

pub(super) fn item_of(entity: EntityRef) -> Option<GhostItem> {
    entity.get::<GroundItem>().map(|item| GhostItem {
        id: entity.part::<NetId>().0.into(),
        position: wire::vector3(entity.part::<Placement>().position),
        stack: item.0.stack.clone(),
    })
}

pub(super) fn body_of(entity: EntityRef) -> Option<GhostBody> {
    entity.get::<Rigid>().map(|rigid| GhostBody {
        id: entity.part::<NetId>().0.into(),
        handoffs: entity.part::<Handoffs>().0,
        position: wire::vector3(entity.part::<Placement>().position),
        record: Some(rigid.0.clone()),
    })
}
