//! `marchland new`.

use std::{
    fs,
    path::{Path, is_separator},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use marchland_scripting::TYPE_DEFINITIONS;
use rust_embed::Embed;

use crate::{
    cli::NewArgs,
    output::{say, write},
};

#[derive(Embed)]
#[folder = "template"]
struct GameTemplate;

#[derive(Embed)]
#[folder = "template-rust"]
struct RustTemplate;

pub fn run(NewArgs { folder, rust, engine }: &NewArgs) -> Result<ExitCode> {
    let name = folder.display();
    let is_free = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(is_free, "{name} is there already, and is not an empty folder");
    if *rust {
        write_project(folder, engine.as_deref())?;
        say!("Made a game with a Rust plugin in {name}.");
        say!("  cd {}", for_a_shell(folder));
        say!("  cargo test");
        say!("  cargo run -- dev --game game --data .world");
    } else {
        write_game(folder)?;
        say!("Made a game in {name}.");
        say!("  marchland test {}", for_a_shell(folder));
        say!("  marchland dev --game {} --data {}", for_a_shell(folder), for_a_shell(&folder.join(".world")));
    }
    Ok(ExitCode::SUCCESS)
}

fn write_game(folder: &Path) -> Result<()> {
    write_template::<GameTemplate>(folder)?;
    write(&folder.join("marchland.d.luau"), TYPE_DEFINITIONS)
}

fn write_project(folder: &Path, engine: Option<&Path>) -> Result<()> {
    let is_checkout = |path: &Path| path.join("crates/kernel/Cargo.toml").is_file();
    ensure!(engine.is_none_or(is_checkout), "--engine names no checkout of Marchland");
    let checkout = engine.or(Some(Path::new(env!("CARGO_MANIFEST_DIR"))).filter(|path| is_checkout(path)));
    let source = match checkout {
        // A JSON string is a TOML string too.
        Some(path) => format!("{{ path = {} }}", serde_json::to_string(&std::path::absolute(path)?)?),
        None => {
            eprintln!(
                "The project takes Marchland from crates.io. To use a checkout, name it with --engine."
            );
            format!("\"={}\"", env!("CARGO_PKG_VERSION"))
        }
    };
    write_game(&folder.join("game"))?;
    write_template::<RustTemplate>(folder)?;
    // It has another name in the template, which Cargo would otherwise take for a package of its own.
    let (template, manifest) = (folder.join("Cargo.toml.in"), folder.join("Cargo.toml"));
    write(&manifest, fs::read_to_string(&template)?.replace("$SOURCE", &source))?;
    fs::remove_file(template)?;
    // The versions that Marchland is tested with.
    checkout.map_or(Ok(()), |path| write(&folder.join("Cargo.lock"), fs::read(path.join("Cargo.lock"))?))
}

fn write_template<T: Embed>(folder: &Path) -> Result<()> {
    T::iter().try_for_each(|path| T::get(&path).map_or(Ok(()), |file| write(&folder.join(&*path), file.data)))
}

fn for_a_shell(path: &Path) -> String {
    match path.display().to_string() {
        plain
            if plain
                .chars()
                .all(|it| it.is_alphanumeric() || ['.', '_', '-'].contains(&it) || is_separator(it)) =>
        {
            plain
        }
        // For cmd.exe and PowerShell alike. No path on Windows holds this quote.
        other if cfg!(windows) => format!("\"{other}\""),
        other => format!("'{}'", other.replace('\'', r"'\''")),
    }
}
