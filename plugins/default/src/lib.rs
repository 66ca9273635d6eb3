//! Marchland's own plugins.

pub use marchland_chat::ChatPlugin;
pub use marchland_combat::CombatPlugin;
pub use marchland_containers::ContainersPlugin;
pub use marchland_effects::EffectsPlugin;
pub use marchland_equipment::EquipmentPlugin;
pub use marchland_harvest::HarvestPlugin;
pub use marchland_inventory::InventoryPlugin;
use marchland_kernel::plugin::{PluginGroup, Plugins};
pub use marchland_movement::MovementPlugin;
pub use marchland_npcs::NpcsPlugin;
pub use marchland_physics_plugin::PhysicsPlugin;
pub use marchland_portals::PortalsPlugin;
pub use marchland_scripts::ScriptsPlugin;
pub use marchland_solids::SolidsPlugin;
pub use marchland_spawners::SpawnersPlugin;
pub use marchland_trade::TradePlugin;
pub use marchland_triggers::TriggersPlugin;
pub use marchland_vitals::VitalsPlugin;

/// Their crates, for the components, events and letters that are in them.
pub mod crates {
    pub use {
        marchland_chat as chat, marchland_combat as combat, marchland_containers as containers,
        marchland_effects as effects, marchland_equipment as equipment, marchland_harvest as harvest,
        marchland_inventory as inventory, marchland_movement as movement, marchland_npcs as npcs,
        marchland_physics_plugin as physics, marchland_portals as portals, marchland_scripts as scripts,
        marchland_solids as solids, marchland_spawners as spawners, marchland_trade as trade,
        marchland_triggers as triggers, marchland_vitals as vitals,
    };
}

/// All of them: what the `marchland` binary runs.
pub struct DefaultPlugins;

/// Players who walk about, and no rules beyond that.
pub struct MinimalPlugins;

impl PluginGroup for DefaultPlugins {
    /// Within a phase, a cause comes before its effect: bodies move, blows land, the dead fall, and their places
    /// are filled. Scripts hear of an event once the other plugins have.
    fn plugins(self) -> Plugins {
        Plugins::default()
            .add(PhysicsPlugin)
            .add(CombatPlugin)
            .add(TriggersPlugin)
            .add(EffectsPlugin)
            .add(VitalsPlugin)
            .add(HarvestPlugin)
            .add(NpcsPlugin)
            .add(InventoryPlugin)
            .add(EquipmentPlugin)
            .add(ContainersPlugin)
            .add(SpawnersPlugin)
            .add(MovementPlugin)
            .add(SolidsPlugin)
            .add(TradePlugin)
            .add(ChatPlugin)
            .add(PortalsPlugin)
            .add(ScriptsPlugin)
            .chain()
    }
}

impl PluginGroup for MinimalPlugins {
    fn plugins(self) -> Plugins {
        Plugins::default().add(MovementPlugin).chain()
    }
}
