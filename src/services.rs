//! The cluster's services, a process each.

use anyhow::{Context, Result};
use axum::Router;
use marchland_kernel::Engine;
use marchland_telemetry::{Check, Readiness};
use marchland_zone::physics::GrpcPhysics;

use crate::{
    backends::{Backends, ZoneParts},
    chores::Chores,
    cli::{GatewayArgs, PhysicsArgs, ZoneArgs},
    entrance::Entrance,
    process::{Process, both, listen, load_game, log_address},
    replay::recorder,
};

pub async fn gateway(args: GatewayArgs, engine: Engine, process: Process) -> Result<()> {
    marchland_gateway::declare_metrics();
    let (mut entrance, game) = both(Entrance::new(args.auth, args.door), load_game(&engine, &args.game))?;
    entrance.public_url.clone_from(&args.public_url);
    let chores = Chores::new(&args.backend, Some(&args.admin))?;
    let listener = listen(&args.ports.listen, "--listen").await?;
    let admin = listen(&args.ports.admin_listen, "--admin-listen").await?;
    let backends = Backends::cluster(engine, game, &args.cluster)?;
    let auth = entrance.auth.clone();
    let readiness = backends.readiness().requiring(Check::Keys, move || auth.status());
    let readiness = process.serve_admin(admin, readiness, backends.admin_api(&args.admin, &process)?);
    let arrivals = entrance.open(listener, &backends, readiness);
    let Some(world) = backends.join_world(Some(&arrivals.0), args.game.reshape.into(), &process.stop).await?
    else {
        return Ok(());
    };
    world.start(chores)?;
    world.guard(world.run_gateway(arrivals, args.public_url, process.stop)).await
}

pub async fn zone(args: ZoneArgs, engine: Engine, process: Process) -> Result<()> {
    marchland_zone::declare_metrics();
    let (recorder, chores) = (recorder(&args.record)?, Chores::new(&args.backend, None)?);
    let admin = listen(&args.admin_listen, "--admin-listen").await?;
    let physics = GrpcPhysics::new(&args.physics).context("--physics")?;
    let backends = Backends::cluster(engine.clone(), load_game(&engine, &args.game)?, &args.cluster)?;
    let zone = ZoneParts {
        physics,
        capacity: args.max_regions,
        admin_address: admin.local_addr()?,
        recorder,
        tick_runtime: process.tick_runtime.clone(),
    };
    process.serve_admin(admin, backends.readiness(), Router::new());
    let Some(world) = backends.join_world(None, args.game.reshape.into(), &process.stop).await? else {
        return Ok(());
    };
    world.start(chores)?;
    world.guard(world.run_zone(zone, process.stop)).await
}

pub async fn physics(args: PhysicsArgs, process: Process) -> Result<()> {
    marchland_physics::declare_metrics();
    let listener = listen(&args.listen, "--listen").await?;
    process.serve_admin(
        listen(&args.admin_listen, "--admin-listen").await?,
        Readiness::default(),
        Router::new(),
    );
    log_address("serving physics", &listener);
    Ok(marchland_physics::serve(listener, process.stop).await?)
}
