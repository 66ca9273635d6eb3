//! The five phases of a tick, and every system in them.

use bevy_ecs::{
    prelude::*,
    schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor},
    system::ScheduleSystem,
};

use crate::{
    border::{ghosts, handoff, post, strip},
    combat::{deaths, past, projectiles, strikes},
    entity,
    harvest::{self, objects},
    items::ground,
    movement,
    npcs::{self, brain, deeds, legs, paths},
    output::{frame, saving},
    physics::{self, bodies, sweeps},
    players::{self, commands, notices, session, timers, walking},
    spatial, spawners, vitals,
    zones::{instances, portals, triggers},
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
        ghosts::mirror_ghosts,
        timers::count_down_timers,
        post::follow_addressees,
        post::apply_mail,
        past::remember_positions,
        players::accept_inputs,
        (session::refresh_sessions, notices::forget_acknowledged_notices),
        walking::earn_step_credit,
        walking::move_players,
        walking::settle_quiet_players,
        commands::apply_commands,
    );
    let update = (
        npcs::count_down_minds,
        brain::make_decisions,
        paths::find_paths,
        legs::walk_npcs,
        harvest::advance_harvests,
        vitals::regenerate_health,
        vitals::regenerate_stats,
        strikes::aim_strikes,
        projectiles::aim_projectiles,
        physics::prepare_request,
    );
    [
        phase(Phase::Input, input.chain()),
        phase(Phase::PreUpdate, spatial::index_figures),
        phase(Phase::Update, update.chain()),
    ]
}

pub fn after_physics() -> [Schedule; 2] {
    let physics = (physics::take_answer, sweeps::apply_sweeps, bodies::move_bodies);
    let blows = (
        strikes::land_strikes,
        projectiles::fly_projectiles,
        triggers::cross_triggers,
        deaths::resolve_deaths,
    );
    let rewards = (harvest::conclude_harvests, deeds::carry_out_deeds);
    let upkeep = (
        ground::expire_ground_items,
        objects::regrow_objects,
        spawners::fill_vacancies,
        movement::animate_movers,
        session::retire_absent_characters,
    );
    let departures = (
        deaths::respawn_characters,
        portals::pass_portals,
        instances::close_if_empty,
        handoff::hand_off_crossers,
        entity::despawn_departures,
    );
    let post_update = (physics.chain(), blows.chain(), rewards.chain(), upkeep.chain(), departures.chain());
    let changes = (
        frame::publish_poses,
        frame::publish_healths,
        frame::publish_demeanours,
        frame::publish_private_state,
    );
    let sync = (
        changes.chain().run_if(frame::is_delta),
        frame::publish_depleted_objects,
        frame::publish_spawns,
        strip::draw_strip.pipe(strip::post_strip),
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
