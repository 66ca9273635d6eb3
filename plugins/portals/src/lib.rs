//! Portals between zones, and the instances that some of them lead to.

mod config;
mod instances;
mod portals;

use marchland_kernel::{prelude::*, region::IsBusy, space::Random, value::codec::Packet};
use marchland_movement::MovementPlugin;
use marchland_scripts::{
    ScriptApi,
    scripting::{
        Effect,
        api::{self, Api, invalid, zone_id},
    },
};

use crate::instances::{CloseInstance, Instance};
pub use crate::instances::{InstanceClosed, InstanceClosing, InstanceEntered, is_closed};

pub struct PortalsPlugin;

impl Plugin for PortalsPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.requires::<MovementPlugin>();
        region.zone_table::<config::Portals>("portals");
        region.component::<portals::InPortal>("in_portal");
        region.component::<instances::Entrance>("entrance");
        region.resource::<portals::Gates>("gates");
        region.resource::<Instance>("instance").saved(Save::Incidentally);
        region.letter(instances::RECALL, instances::receive_recall);
        region.region_letter("close_instance", instances::receive_closing_order);
        region.region_letter("free_slot", portals::free_slot);
        region.script_api(install);

        region.listen(portals::note_teleport);
        region.listen(instances::note_arrival);
        region.listen(instances::note_absence);
        region.listen(|world, IsBusy(is_busy)| *is_busy |= world.resource::<Instance>().is_open());

        region.system(Phase::PostUpdate, portals::pass_portals);
        region.system(Phase::PostUpdate, instances::close_if_empty);
    }
}

fn install(api: &Api) -> api::Result<()> {
    api.function("Zone.createInstance", |context, (name, key): (String, String)| {
        let instance = Random::named(0, &key).next_u64().max(1);
        let id = name
            .parse()
            .ok()
            .map(|name| ZoneId { name, instance })
            .filter(|&id| context.game.zone(id).is_some());
        Ok(id.ok_or_else(|| invalid(format!("game.toml has no zone `{name}` with instances")))?.to_string())
    })?;
    api.function("Zone.closeInstance", |context, id: String| match zone_id(context, &id)? {
        ZoneId { instance: 0, .. } => Err(invalid(format!("`{id}` is not an instance"))),
        zone => context.queue(Effect::Letter(
            RegionId { zone, x: 0, z: 0 },
            Packet::of("close_instance", &CloseInstance),
        )),
    })
}
