//! Which top-level module of a crate uses which.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use syn::{
    ItemMod, ItemUse, UseTree,
    visit::{self, Visit},
};
use walkdir::WalkDir;

type Uses = BTreeMap<String, BTreeSet<String>>;

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs"))
        .collect()
}

/// Every path in a file, but for those in its tests.
#[derive(Default)]
struct Paths(Vec<Vec<String>>);

impl Paths {
    fn of(file: &Path) -> Vec<Vec<String>> {
        let mut paths = Self::default();
        paths.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
        paths.0
    }

    fn add_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &dyn ToString| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.add_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.0.push(with(&name.ident)),
            UseTree::Rename(name) => self.0.extend([with(&name.ident), with(&name.rename)]),
            UseTree::Glob(_) => self.0.push(with(&"*")),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.add_tree(prefix, tree)),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }
}

/// A name that the root imports counts as its module's.
fn uses_in(source: &Path) -> Uses {
    let is_module =
        |name: &String| source.join(name).is_dir() || source.join(name).with_extension("rs").is_file();
    let imported = Paths::of(&source.join("lib.rs")).into_iter().filter_map(|path| {
        let module = path
            .iter()
            .find(|part| !["crate", "self"].contains(&part.as_str()))
            .filter(|it| is_module(it))?;
        Some((path.last()?.clone(), module.clone()))
    });
    let (imported, mut uses) = (BTreeMap::from_iter(imported), Uses::new());
    for file in files_in(source) {
        let place = file.strip_prefix(source).unwrap().with_extension("");
        let place =
            Vec::from_iter(place.iter().map(|part| part.to_str().unwrap()).filter(|&part| part != "mod"));
        for path in Paths::of(&file) {
            let climbs = path.iter().take_while(|part| *part == "super").count();
            let name = path.get(climbs.max(1)).filter(|_| path[0] == "crate" || climbs == place.len());
            let used = name.and_then(|name| if is_module(name) { Some(name) } else { imported.get(name) });
            uses.entry(place[0].into()).or_default().extend(used.filter(|used| *used != place[0]).cloned());
        }
    }
    uses
}

/// The modules that are in a cycle, or use one that is.
fn in_cycles(mut uses: Uses) -> Vec<String> {
    uses.remove("lib");
    while let Some((leaf, _)) = uses.iter().find(|(_, used)| used.iter().all(|it| !uses.contains_key(it))) {
        uses.remove(&leaf.clone());
    }
    uses.into_keys().collect()
}

#[test]
fn no_crates_top_level_modules_form_a_cycle() {
    let packages = super::packages();
    let sources =
        packages.iter().map(|it| Path::new(it["manifest_path"].as_str().unwrap()).with_file_name("src"));
    let sources = Vec::from_iter(sources.filter(|source| source.join("lib.rs").is_file()));
    assert!(sources.len() > 30);
    for source in sources {
        let uses = uses_in(&source);
        assert_eq!(in_cycles(uses.clone()), [""; 0], "in {}: {uses:?}", source.display());
    }
}

#[test]
fn a_cycle_is_found_through_a_re_export_a_folder_and_a_path_in_a_body() {
    let source = tempfile::TempDir::new().unwrap();
    fs::create_dir(source.path().join("b")).unwrap();
    for (file, text) in [
        ("lib.rs", "pub use crate::{a::A, d::D};"),
        ("a.rs", "use crate::{D, b::deep};"),
        ("b/deep.rs", "fn f() { super::super::c::g() }"),
        ("c.rs", "use crate::A;"),
        ("d.rs", ""),
    ] {
        fs::write(source.path().join(file), text).unwrap();
    }
    assert_eq!(in_cycles(uses_in(source.path())), ["a", "b", "c"]);
}
