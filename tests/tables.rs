//! A game's tables, split over files and saved by spreadsheets; and the range that follows from them.

use marchland_game::{Game, GameError};
use marchland_value::Value;

use crate::support::games::{from_files, parse, scripted};

const MANIFEST: &str =
    "include = ['data/*.toml']\ncsv = { 'items.csv' = 'items', 'ores.csv' = 'tables.ores' }";
const ITEMS: &str = "id,max_stack,restores.health,data.note\nberry,1200,2.5,\"sweet, small\"\naxe,1,,\n";

fn with(items: &str, more: &str) -> Result<Game, GameError> {
    let files = [
        ("game.toml", MANIFEST),
        ("items.csv", items),
        ("ores.csv", "id,depth\niron,3"),
        ("data/more.toml", more),
    ];
    from_files(&files.map(|(path, text)| (path.into(), text.to_owned().into())).into())
}

#[test]
fn rows_and_other_files_are_entries_as_any_others() {
    let whole = parse(
        "items = { rope = {}, axe.max_stack = 1, berry = { max_stack = 1200, restores.health = 2.5, data.note = 'sweet, small' } }
        tables.ores.iron.depth = 3",
    );
    let (split, whole) = (with(ITEMS, "items.rope = {}").unwrap(), whole.unwrap());
    assert_eq!((split.items, split.own_tables), (whole.items, whole.own_tables));
}

#[test]
fn a_sheet_gives_the_same_game_however_it_was_saved() {
    for saved in [
        "\u{feff}id;max_stack;restores.health;data.note\r\nberry;1200;2,5;sweet, small\r\naxe;1;;\r\n",
        "Our items;;;\n;;;\nID;Max stack;restores.health;data.note\n\nberry;1.200;2,5;sweet, small\n;;;\naxe;1\n\n",
        "id,max_stack,# Remarks,restores.health,data.note\nberry,1200,too strong?,2.5,\"sweet, small\"\naxe,1",
        "sep=\t\nid\tmax_stack\trestores.health\tdata.note\t\n berry \t1,200\t2.5\tsweet, small\naxe\t1",
    ] {
        assert_eq!(with(saved, "").unwrap().items, with(ITEMS, "").unwrap().items, "{saved}");
    }
}

#[test]
fn lists_and_answers_are_read_as_designers_write_them() {
    let sheet = "id;slots;data.rare\naxe;hand;Yes\nhat;hand, head;no\ncap;[“hand”, “head”];";
    let items = with(sheet, "equipment.slots = ['hand', 'head']").unwrap().items;
    assert_eq!(["axe", "hat", "cap"].map(|id| items[id].slots.join(" ")), ["hand", "hand head", "hand head"]);
    assert_eq!(["axe", "hat"].map(|id| items[id].data.0["rare"].clone()), [true, false].map(Value::Boolean));
}

#[test]
fn a_sheet_belongs_to_one_table_of_a_sane_depth() {
    let deep = format!("csv.'a.csv' = '{}a'", "tables.".repeat(100_000));
    for (manifest, cause) in
        [(&*deep, "at most 16 parts"), ("csv = { 'a.csv' = 'items', '*.csv' = 'stats' }", "two tables")]
    {
        let files = [("game.toml", manifest), ("a.csv", "id\naxe")]
            .map(|(path, text)| (path.into(), text.to_owned().into()));
        assert!(from_files(&files.into()).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn a_path_may_be_spelt_loosely_but_is_never_absolute() {
    let including = |path: &str| {
        let files =
            [("game.toml", format!("include = ['{path}']")), ("data/more.toml", "items.rope = {}".into())];
        from_files(&files.map(|(path, text)| (path.into(), text.into())).into())
    };
    for path in ["./data//more.toml", r".\data\more.toml", "data/./*.toml"] {
        assert!(including(path).unwrap().items.contains_key("rope"), "{path}");
    }
    for path in ["/data/more.toml", r"\data\*.toml"] {
        assert!(including(path).unwrap_err().to_string().contains("the game has no file"), "{path}");
    }
}

#[test]
fn a_mistake_is_named_with_its_file_and_row() {
    for (items, more, place, cause) in [
        ("Title\n\nid,max_stack\naxe,lots", "", "items.csv:4", "max_stack"),
        ("id,max_stack\n\naxe,0", "", "items.csv:3", "must be from 1"),
        ("id,max_stak\naxe,1", "", "items.csv:2", "max_stack"),
        ("id,max_stack\naxe,1\naxe,2", "", "items.csv:3", "in row 2 too"),
        ("id;restores.health\naxe;1,200", "", "items.csv:2", "1,200"),
        ("id,name\naxe,\"Old\nrope,Rope", "", "items.csv:2", "never closed"),
        ("id,name\naxe,#REF!", "", "items.csv:2", "formula"),
        ("id,data.kg\naxe,1\nrope,2\nore,5 kg", "", "items.csv:4", "no number"),
        ("id,data.tags\naxe,[“tool”]", "", "items.csv:2", "straight quotes"),
        ("id,name\nWeapons,\naxe,Axe", "", "items.csv:2", "may be a note"),
        (ITEMS, "tables.odds = [nan]", "data/more.toml:1", "not finite"),
        ("name\nAxe", "", "items.csv", "heading `id`"),
        (ITEMS, "\nitems.axe.max_stack = 2", "items.csv:3", "data/more.toml"),
        (ITEMS, "\nitems.rope.add.luck = 2", "data/more.toml:2", "[stats]"),
    ] {
        let error = with(items, more).unwrap_err().to_string();
        assert!(error.contains(place) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_game_pays_only_for_the_range_that_it_uses() {
    let ray = "Events.onClient('look', function(player, to) return Zone.cast(player.position, to) end)";
    for (settings, script, margin) in [
        ("", "", 32.0),
        ("abilities.shout = { aim = 'self', range = 99, radius = 9 }", "", 32.0),
        ("abilities.mortar = { aim = 'point', range = 60, radius = 5 }", "", 73.0),
        (
            "abilities.bomb = { range = 2, radius = 20, projectile = { asset = 'bomb', speed = 100 } }",
            "",
            48.0,
        ),
        ("npcs.eagle.detection_radius = 100", "", 108.0),
        ("", ray, 158.0),
        ("scripts.range = 20", ray, 32.0),
    ] {
        assert_eq!(scripted(settings, script).ghost_margin(), margin, "{settings} {script}");
    }
}
