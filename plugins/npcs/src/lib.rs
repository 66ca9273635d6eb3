//! NPCs. A few times a second each one's `brain` decides where its `agent` should take it, and what `actions` to
//! take. Between decisions it only walks.

mod actions;
mod agent;
mod archetype;
mod brain;
mod config;
mod mind;
mod overlay;
mod paths;
mod reactions;
mod scripting;
mod spawning;
mod versions;
mod words;

use marchland_combat::CombatPlugin;
use marchland_kernel::{
    prelude::*,
    protocol::{self, DemeanourChange, Description},
    sight::Marks,
};

use marchland_vitals::StatBook;

use crate::mind::{Mind, Npc};
pub use crate::{
    archetype::{Cue, Duties, DutyRoster, OnDuty},
    config::{NpcKind, NpcKinds, Routine},
    spawning::{rules_for, spawn},
};

mod marks {
    pub use marchland_combat::marks::*;

    pub const HIDDEN: u32 = 1 << 10;
    pub const LEADER: u32 = 1 << 11;
    pub const FIGHTING: u32 = 1 << 12;
    /// These two only while it sees its target, or allies could keep each other hunting for ever.
    pub const CALLING: u32 = 1 << 13;
    pub const SHARING: u32 = 1 << 14;
    pub const CLAIMED: u32 = NPC | HIDDEN | LEADER | FIGHTING | CALLING | SHARING;

    pub fn of(faction: crate::config::Faction) -> u32 {
        1 << faction as u32
    }
}

pub struct NpcsPlugin;

impl Plugin for NpcsPlugin {
    fn build(&self, region: &mut RegionBuilder) {
        region.requires::<CombatPlugin>();
        region.table::<NpcKinds>("npcs");
        region.on_start(|world| {
            let kinds = Config::<NpcKinds>::of(world);
            let bases = kinds.iter().map(|(id, kind)| (id.clone(), kind.stats()));
            world.get_resource_or_init::<StatBook>().archetypes = bases.collect();
            Ok(())
        });
        // `mark_roamers` has its changes saved.
        region.component::<Mind>("mind").compact().saved(Save::Incidentally);
        region
            .component::<agent::NavAgent>("nav_agent")
            .compact()
            .saved(Save::Incidentally)
            .required_by::<Mind>();
        region.marks(Marks::new(marks::CLAIMED, u32::MAX), Mind::marks);
        region.init_resource::<actions::Actions>();
        region.init_resource::<archetype::Archetypes>();
        region.init_resource::<DutyRoster>();
        region.init_resource::<paths::Pathfinder>();
        region.init_resource::<overlay::Asker>();
        region.region_letter("paths", paths::receive_answers);
        region.region_letter("navmesh", overlay::show);
        scripting::install(region);

        versions::install(region);
        region.listen(spawning::apply_archetype);
        region.listen(agent::sidestep);
        region.listen(mind::keep_region_awake);
        region.listen(reactions::evade);
        region.listen(reactions::parry);
        region.listen(reactions::react);
        region.listen(reactions::die);
        region.fill(|_, entity, it: &mut Description| {
            _ = entity.get::<Npc>().inspect(|npc| npc.archetype.describe(it))
        });
        region.fill(|_, entity, it: &mut protocol::Entity| it.demeanour = entity.get().map(Mind::demeanour));

        region.system(Phase::Input, overlay::note_asker);
        region.system(Phase::Update, mind::count_down_minds);
        region.system(Phase::Update, brain::make_decisions);
        region.system(Phase::Update, paths::find_direct_paths);
        region.system(Phase::Update, paths::start_searches);
        region.system(Phase::Update, overlay::draw_navmesh);
        region.system(Phase::Update, agent::walk_npcs);
        region.system(Phase::PostUpdate, actions::carry_out_actions);
        region.system(Phase::Sync, mind::show_postures);
        region.system(Phase::Sync, mind::mark_roamers);
        region.publish("publish_demeanours", Mind::demeanour, |frame, slot, demeanour| {
            frame.demeanours.push(DemeanourChange { slot, demeanour: Some(demeanour) });
        });
    }
}
