//! `marchland completions`.

use std::{
    io::{Write, stdout},
    process::ExitCode,
};

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{Cli, CompletionsArgs};

pub fn run(&CompletionsArgs { shell }: &CompletionsArgs) -> Result<ExitCode> {
    // Not straight to the output, since the generator panics if that is closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_BIN_NAME"), &mut script);
    stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
