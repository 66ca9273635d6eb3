//! The one binary: argument parsing and wiring only.

mod backends;
mod bots;
mod cli;
mod dev;
mod process;
mod replay;
mod services;
mod signals;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::cli::{Cli, Command};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    run(Cli::parse()).unwrap_or_else(|error| {
        eprintln!("marchland: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(cli: Cli) -> Result<ExitCode> {
    // Every client is a file descriptor, and the usual soft limit is 1,024.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    match cli.command.unwrap_or(Command::Dev(cli.dev)) {
        Command::Dev(args) => process::serve(&args.logs.clone(), |process| dev::run(args, process)),
        Command::Gateway(args) => {
            process::serve(&args.logs.clone(), |process| services::gateway(args, process))
        }
        Command::Zone(args) => process::serve(&args.logs.clone(), |process| services::zone(args, process)),
        Command::Physics(args) => {
            process::serve(&args.logs.clone(), |process| services::physics(args, process))
        }
        Command::Bots(args) => bots::run(args),
        Command::Replay(args) => replay::run(&args),
    }
}
