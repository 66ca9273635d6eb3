use std::{error::Error, path::Path};

/// Programs may build these field by field, so they never get another. A command that needs more is a new
/// command, which an older server then refuses rather than half obeys.
const FIXED: &[&str] = &[
    "AddToTrade",
    "Attack",
    "CancelCast",
    "CancelHarvest",
    "CancelTrade",
    "Cast",
    "CloseContainer",
    "Command",
    "ConfirmTrade",
    "DropItems",
    "Equip",
    "FindPlayer",
    "GiveItems",
    "IfHeld",
    "MergeItems",
    "MoveItems",
    "ObjectId",
    "OpenContainer",
    "OpenTrade",
    "PickUp",
    "PutInContainer",
    "Say",
    "SayInGroup",
    "ScriptEvent",
    "SlotItems",
    "SplitItems",
    "StartHarvest",
    "TakeFromContainer",
    "TakeFromTrade",
    "Unequip",
    "UseAbility",
    "UseItem",
    "Value",
    "ValueList",
    "ValueTable",
    "ValueVector",
    "Vector3",
];
const MAY_GROW: &str = r#"#[cfg_attr(not(feature = "internal"), non_exhaustive)]"#;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("proto");
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::metadata=proto_dir={}", root.display());

    let descriptors = protox::compile(["marchland/v1/client.proto", "marchland/v1/server.proto"], [root])?;
    let mut json = pbjson_build::Builder::new();
    for file in &descriptors.file {
        json.register_file_descriptor(file.clone());
    }
    // A client ignores values that it does not know. The server refuses them, or a misspelt whisper would be heard.
    if std::env::var_os("CARGO_FEATURE_INTERNAL").is_none() {
        json.ignore_unknown_enum_variants();
    }
    json.btree_map(["."]).ignore_unknown_fields().build(&[".marchland"])?;
    let mut config = prost_build::Config::new();
    let messages = descriptors.file.iter().flat_map(|file| &file.message_type).map(|message| message.name());
    for name in messages.filter(|name| !FIXED.contains(name)) {
        config.message_attribute(format!(".marchland.v1.{name}"), MAY_GROW);
    }
    config
        .enum_attribute(".", MAY_GROW)
        .bytes(["."])
        .btree_map(["."])
        // Rare, and inside what there is one of for every entity.
        .boxed(".marchland.v1.Description.ties")
        .boxed(".marchland.v1.Entity.collider")
        .boxed(".marchland.v1.Entity.condition")
        .boxed(".marchland.v1.Inventory.trade")
        .boxed(".marchland.v1.Inventory.container")
        .boxed(".marchland.v1.CommandResult.player")
        .compile_fds(descriptors)?;
    Ok(())
}
