//! `marchland generate`: a game's ids and types, as code for its clients. Internal: no stable API.

mod csharp;
mod typescript;

use std::{collections::BTreeMap, sync::Arc};

use marchland_game::Game;
use marchland_kernel::{Engine, fields::Audiences, players::command_names};
use marchland_scripting::{Faults, Vm};
use marchland_value::{Audience, Shape};

const NOTICE: &str = "Written by `marchland generate`. Change the game, and run that again.";

/// All that a client can name. What has no declared type is [`Shape::Any`].
pub struct Interface {
    /// What they are ids of, in the singular and the plural.
    ids: Vec<([&'static str; 2], Vec<String>)>,
    values: BTreeMap<String, Shape>,
    /// With their replies.
    from_client: BTreeMap<String, [Shape; 2]>,
    to_client: BTreeMap<String, Shape>,
}

impl Interface {
    pub fn of(engine: &Engine, game: &Arc<Game>) -> Result<Self, Faults> {
        let plugins = engine.registrations();
        let vm = Vm::check(game, &marchland_scripts::extensions(plugins))?;
        let (declared, shapes) = (vm.declarations(), &vm.declarations().shapes);
        let shape = |all: &BTreeMap<_, Shape>, name: &str| all.get(name).cloned().unwrap_or(Shape::Any);
        let audiences =
            plugins.get_resource::<Audiences>().into_iter().flat_map(|it| &it.0).chain(&declared.audiences);
        let values = audiences.filter(|(_, audience)| **audience != Audience::Nobody);
        let events =
            declared.client_events().map(ToString::to_string).chain(command_names(plugins).map(String::from));
        Ok(Self {
            ids: ids_of(game),
            values: values.map(|(name, _)| (name.to_string(), shape(&shapes.values, name))).collect(),
            from_client: events
                .map(|name| (name.clone(), [&shapes.from_client, &shapes.replies].map(|it| shape(it, &name))))
                .collect(),
            to_client: shapes
                .to_client
                .iter()
                .map(|(name, shape)| (name.to_string(), shape.clone()))
                .collect(),
        })
    }
}

fn ids_of(game: &Game) -> Vec<([&'static str; 2], Vec<String>)> {
    let catalogue = game.catalogue();
    macro_rules! ids {
        ($list:ident) => {
            catalogue.$list.into_iter().map(|it| it.id).collect()
        };
    }
    vec![
        (["Ability", "Abilities"], ids!(abilities)),
        (["Asset", "Assets"], catalogue.assets.into_keys().collect()),
        (["Biome", "Biomes"], catalogue.biomes),
        (["Body", "Bodies"], ids!(bodies)),
        (["Class", "Classes"], ids!(classes)),
        (["Effect", "Effects"], ids!(effects)),
        (["Item", "Items"], ids!(items)),
        (["Object", "Objects"], ids!(objects)),
        (["Resource", "Resources"], ids!(resources)),
        (["Slot", "Slots"], catalogue.equipment_slots),
        (["Stat", "Stats"], ids!(stats)),
        (["Zone", "Zones"], game.zones.keys().cloned().collect()),
    ]
}

/// A string literal of both languages.
fn quoted(text: &str) -> String {
    let escape = |it: char| match it {
        '"' | '\\' => format!("\\{it}"),
        _ if it.is_control() || matches!(it, '\u{2028}' | '\u{2029}') => format!("\\u{:04x}", u32::from(it)),
        _ => it.into(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
