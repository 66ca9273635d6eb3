//! The one binary: argument parsing and wiring only.

mod admin;
mod authoring;
mod backends;
mod bots;
mod cli;
mod completions;
mod dev;
mod dev_token;
mod entrance;
mod health;
mod process;
mod reloading;
mod replay;
mod servers;
mod services;
mod signals;

use std::process::ExitCode;

use anyhow::Result;

use crate::cli::{Cli, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run(Cli::from_environment()).unwrap_or_else(|error| {
        eprintln!("marchland: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    // Every client is a file descriptor, and the usual soft limit is 1,024.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    #[expect(
        deprecated,
        reason = "the other provider is a large C library, and NATS already brings this one"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    match cli.command.unwrap_or(Command::Dev(cli.dev)) {
        Command::Dev(args) => process::serve("dev", &args.logs.clone(), |process| dev::run(args, process)),
        Command::Gateway(args) => {
            process::serve("gateway", &args.logs.clone(), |process| services::gateway(args, process))
        }
        Command::Zone(args) => {
            process::serve("zone", &args.logs.clone(), |process| services::zone(args, process))
        }
        Command::Physics(args) => {
            process::serve("physics", &args.logs.clone(), |process| services::physics(args, process))
        }
        Command::New(args) => authoring::new(&args.folder),
        Command::Check(args) => authoring::check(&args.folder),
        Command::Test(args) => authoring::test(&args),
        Command::Pack(args) => authoring::pack(&args),
        Command::Bots(args) => bots::run(args),
        Command::Replay(args) => replay::run(&args),
        Command::Admin(args) => admin::run(args),
        Command::Health(args) => health::run(&args),
        Command::Completions(args) => completions::run(&args),
    }
}
