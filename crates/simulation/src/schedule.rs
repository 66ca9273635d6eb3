//! The five phases of a tick, and every system in them.

use bevy_ecs::prelude::*;
use marchland_clock::Stopwatch;

use crate::{
    border::{ghosts, handoff, post, strip},
    combat::{deaths, past, projectiles, strikes},
    entity::{self, authority, family},
    harvest::{self, objects},
    items::{ground, trades, waiting},
    movement,
    npcs::{self, brain, deeds, legs, paths},
    output::{audience, frame, saving},
    phase::Phase,
    physics::{self, bodies, sweeps},
    players::{self, commands, notices, session, timers, walking},
    quota,
    scripts::{farewells, orders, records, upkeep},
    setting::can_save,
    spatial, spawners, vitals,
    zones::{instances, portals, triggers},
};

pub fn before_physics(stopwatch: &Stopwatch) -> [Schedule; 3] {
    let input = Phase::Input
        .timed_by(stopwatch)
        .then(saving::release_committed_state)
        .then(upkeep::renew_budget)
        .then(ghosts::fade_old_ghosts)
        .then(ghosts::mirror_ghosts)
        .then(bodies::catch_up_with_physics)
        .then(timers::count_down_timers)
        .then(post::follow_addressees)
        .then(post::apply_mail)
        .then(orders::age_forwardings)
        .then(past::remember_positions)
        .then(players::accept_inputs)
        .then(session::refresh_sessions)
        .then(session::greet_ready_players)
        .then(notices::forget_acknowledged_notices)
        .then(walking::earn_step_credit)
        .then(walking::move_players)
        .then(walking::settle_quiet_players)
        .then(authority::apply_reports)
        .then(authority::revoke_lapsed_licences)
        .then(commands::apply_commands);
    let pre_update = Phase::PreUpdate.timed_by(stopwatch).then(spatial::index_figures);
    let update = Phase::Update
        .timed_by(stopwatch)
        .then(upkeep::run_lifecycle_hooks)
        .only_if(can_save)
        .then(upkeep::ring_timers)
        .only_if(can_save)
        .then(upkeep::run_systems)
        .only_if(can_save)
        .then(npcs::count_down_minds)
        .then(brain::make_decisions)
        .then(paths::find_paths)
        .then(legs::walk_npcs)
        .then(harvest::advance_harvests)
        .then(vitals::regenerate_health)
        .then(vitals::regenerate_stats)
        .then(strikes::aim_strikes)
        .then(projectiles::aim_projectiles)
        .then(physics::prepare_request);
    [input.schedule(), pre_update.schedule(), update.schedule()]
}

pub fn after_physics(stopwatch: &Stopwatch) -> [Schedule; 2] {
    let post_update = Phase::PostUpdate
        .timed_by(stopwatch)
        .then(physics::take_answer)
        .then(sweeps::apply_sweeps)
        .then(bodies::move_bodies)
        .then(strikes::land_strikes)
        .then(projectiles::fly_projectiles)
        .then(triggers::cross_triggers)
        .then(deaths::resolve_deaths)
        .then(harvest::conclude_harvests)
        .then(deeds::carry_out_deeds)
        .then(ground::expire_ground_items)
        .then(objects::regrow_objects)
        .then(spawners::retire_members)
        .then(spawners::fill_vacancies)
        .then(family::carry_children)
        .then(movement::animate_movers)
        .then(trades::end_lapsed_trades)
        .only_if(can_save)
        .then(waiting::stow_waiting_items)
        .only_if(can_save)
        .then(session::retire_absent_characters)
        .then(deaths::respawn_characters)
        .then(portals::pass_portals)
        .then(instances::close_if_empty)
        .then(farewells::take_leave)
        .then(handoff::hand_off_crossers)
        .then(audience::review_ties)
        .only_if(audience::is_review_due)
        .then(records::put_records_away)
        .then(entity::despawn_departures);
    let sync = Phase::Sync
        .timed_by(stopwatch)
        .then(frame::publish_poses)
        .only_if(frame::is_delta)
        .then(frame::publish_healths)
        .only_if(frame::is_delta)
        .then(frame::publish_demeanours)
        .only_if(frame::is_delta)
        .then(frame::publish_private_state)
        .only_if(frame::is_delta)
        .then(frame::publish_depleted_objects)
        .then(frame::publish_spawns)
        .then(strip::draw_strip.pipe(strip::post_strip))
        .then(quota::weigh_bags)
        .then(saving::mark_changes_of_value)
        .then(saving::mark_drift)
        .only_if(saving::is_soft_save_due);
    [post_update.schedule(), sync.schedule()]
}
