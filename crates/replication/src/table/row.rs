use marchland_cluster_proto::{Durable, Provisional};
use marchland_protocol::{Demeanour, Description, Health, Pose};
use marchland_space::{EntityId, RegionId, ZoneId};

use crate::grid::Place;

/// All that a gateway knows of one entity, whichever region it heard it from.
pub struct Row {
    pub id: EntityId,
    pub zone: ZoneId,
    pub pose: Pose,
    pub provisional: Option<Box<Provisional>>,
    pub durable: Option<Box<Durable>>,
    pub(crate) description: Option<Description>,
    pub(crate) health: Option<Health>,
    pub(crate) demeanour: Option<Demeanour>,
    pub(crate) handoffs: u32,
    pub(crate) owner: Owner,
    /// Where clients last saw it.
    pub(crate) place: Option<Place>,
    pub(crate) changed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Region {
        region: RegionId,
        slot: u32,
    },
    /// It has left its region, and stays in view until its next owner speaks or patience runs out.
    Awaited(Transit),
    Gone,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Transit {
    pub from: RegionId,
    /// Unknown if the frame that said so was lost.
    pub to: Option<RegionId>,
    /// The tick of the frame in which it was first missing.
    pub since: u64,
    pub ticks_waited: u32,
}

impl Row {
    pub(super) fn new(id: EntityId, zone: ZoneId) -> Self {
        Self {
            id,
            zone,
            pose: Pose::default(),
            provisional: None,
            durable: None,
            description: None,
            health: None,
            demeanour: None,
            handoffs: 0,
            owner: Owner::Gone,
            place: None,
            changed: false,
        }
    }

    pub fn name(&self) -> &str {
        self.description.as_ref().map_or("", |description| &description.name)
    }

    /// The region that has the entity, or will have it next.
    pub fn region(&self) -> Option<RegionId> {
        match self.owner {
            Owner::Region { region, .. } => Some(region),
            Owner::Awaited(Transit { from, to, .. }) => Some(to.unwrap_or(from)),
            Owner::Gone => None,
        }
    }
}
