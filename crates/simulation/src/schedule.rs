//! The five phases of a tick, and every system in them.

use bevy_ecs::{
    prelude::*,
    schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor},
    system::ScheduleSystem,
};

use crate::{
    border::{ghosts, handoff, post},
    entity,
    harvest::{self, objects},
    items::ground,
    movement,
    npcs::wander,
    output::{frame, saving},
    players::{self, commands, notices, session, walking},
    spatial, sweeps, vitals,
};

#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Phase {
    Input,
    PreUpdate,
    Update,
    PostUpdate,
    Sync,
}

pub fn before_physics() -> [Schedule; 3] {
    let input = (
        saving::release_committed_state,
        ghosts::fade_old_ghosts,
        post::follow_addressees,
        post::apply_mail,
        players::accept_inputs,
        (session::refresh_sessions, notices::forget_acknowledged_notices),
        walking::earn_step_credit,
        walking::move_players,
        walking::settle_quiet_players,
        commands::apply_commands,
    );
    let update = (
        wander::walk_wanderers.run_if(wander::is_watched),
        (harvest::advance_harvests, sweeps::request_sweeps),
        vitals::regenerate_health,
        vitals::regenerate_stats,
    );
    [
        phase(Phase::Input, input.chain()),
        phase(Phase::PreUpdate, spatial::index_moved_entities),
        phase(Phase::Update, update.chain()),
    ]
}

pub fn after_physics() -> [Schedule; 2] {
    let post_update = (
        sweeps::apply_sweeps,
        harvest::conclude_harvests,
        (movement::animate_movers, ground::expire_ground_items),
        objects::regrow_objects,
        session::retire_absent_characters,
        handoff::hand_off_crossers,
        entity::despawn_departures,
    );
    let sync = (
        (frame::publish_poses, frame::publish_healths, frame::publish_private_state)
            .chain()
            .run_if(frame::is_delta),
        frame::publish_depleted_objects,
        frame::publish_spawns,
        saving::mark_changes_of_value,
        saving::mark_drift.run_if(saving::is_soft_save_due),
    );
    [phase(Phase::PostUpdate, post_update.chain()), phase(Phase::Sync, sync.chain())]
}

fn phase<M>(label: Phase, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) -> Schedule {
    let mut schedule = Schedule::new(label);
    schedule
        // Regions run in parallel with each other; within one, threads would only add wake-ups.
        .set_executor(SingleThreadedExecutor::new())
        .set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..Default::default()
        })
        .add_systems(systems);
    schedule
}
