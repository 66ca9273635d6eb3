//! The functions of the type definitions, so that an error can name an argument as an editor does.

use std::{collections::BTreeMap, sync::LazyLock};

/// For editors, in the format of luau-lsp.
pub const TYPE_DEFINITIONS: &str = include_str!("../../marchland.d.luau");

/// Each with its name and its type. A method's first is `self`.
pub type Parameters = Vec<(&'static str, &'static str)>;

/// Those that scripts can call, by path.
pub static SIGNATURES: LazyLock<BTreeMap<String, Parameters>> = LazyLock::new(|| {
    let (mut signatures, mut global) = (BTreeMap::new(), "");
    for line in TYPE_DEFINITIONS.lines().take_while(|line| !line.starts_with("declare class Test")) {
        if let Some(declared) = line.strip_prefix("declare ") {
            global = declared.strip_suffix(": {").unwrap_or("");
        } else if let Some((method, rest)) =
            line.strip_prefix("\tfunction ").and_then(|it| it.split_once('('))
        {
            signatures.insert(format!(":{method}"), parameters(rest));
        } else if let Some((name, rest)) = line.trim().split_once(": (").filter(|_| !global.is_empty()) {
            signatures.insert(format!("{global}.{name}"), parameters(rest));
        }
    }
    signatures
});

pub fn parameter_name(path: &str, place: usize) -> Option<&'static str> {
    Some(SIGNATURES.get(path)?.get(place)?.0)
}

/// From just after the opening parenthesis.
fn parameters(text: &'static str) -> Parameters {
    let (mut found, mut depth, mut start) = (Vec::new(), 0, 0);
    for (at, character) in text.char_indices() {
        depth += i32::from("({".contains(character)) - i32::from(")}".contains(character));
        if depth < 0 || (depth == 0 && character == ',') {
            let parameter = text[std::mem::replace(&mut start, at + 1)..at].trim();
            found.extend(
                (!parameter.is_empty()).then(|| parameter.split_once(": ").unwrap_or((parameter, "Entity"))),
            );
        }
        if depth < 0 {
            break;
        }
    }
    found
}
