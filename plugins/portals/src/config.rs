//! The `[zones.*.portals.*]` sections of `game.toml`.

use std::collections::BTreeMap;

use marchland_kernel::{
    game::{HANDOFF_MARGIN_METRES, Named},
    prelude::*,
    protocol::{self, Volume},
    space::Solid,
};
use serde::Deserialize;

pub type Portals = BTreeMap<String, Portal>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Portal {
    /// Defaults to the portal's id.
    name: Option<String>,
    pub at: [f32; 2],
    #[serde(default)]
    elevation: f32,
    #[serde(default = "doorway")]
    radius: f32,
    /// A zone. Only in an instanced zone may it be left out, to lead back the way one came.
    pub to: Option<String>,
    /// Defaults to somewhere in that zone's `spawn`.
    pub arrive_at: Option<Named<[f32; 2]>>,
}

fn doorway() -> f32 {
    1.5
}

impl Portal {
    /// The height of its base counts from the ground.
    pub fn volume(&self) -> Solid {
        Solid::cylinder(Vec3::new(self.at[0], self.elevation, self.at[1]), self.radius, 4.0)
    }
}

impl Table for Portal {
    fn check(&self, check: &mut Checker) {
        let (game, zone) = (check.game, check.zone());
        check.text("name", self.name.as_ref());
        check.point("at", self.at, zone);
        check.elevation(self.elevation);
        // Whoever stands in it is then near enough to be kept by the region that has its centre.
        check.within("radius", self.radius, 0.5..=HANDOFF_MARGIN_METRES - 1.0);
        let Some(to) = &self.to else {
            check.require("arrive_at", self.arrive_at.is_none(), "needs a `to`");
            return check.require(
                "to",
                zone.instances.is_some(),
                "is missing, and only an instance has a way back",
            );
        };
        check.names("to", to, "zones", &game.zones);
        let Some(destination) = game.zones.get(to) else { return };
        self.arrive_at.iter().for_each(|place| check.named_point("arrive_at", place, to));
        let nests = zone.instances.is_some() && destination.instances.is_some() && to != check.zone_name;
        check.require("to", !nests, "leads from one instanced zone to another");
    }

    fn describe_zone(&self, id: &str, zone: &mut protocol::Zone) {
        let name = self.name.as_deref().unwrap_or(id).into();
        zone.portals.push(Volume { id: id.into(), name, shape: Some(self.volume().into()) });
    }
}
