use std::{error::Error, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("proto");
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::metadata=proto_dir={}", root.display());

    let descriptors = protox::compile(["marchland/v1/client.proto", "marchland/v1/server.proto"], [root])?;
    let mut json = pbjson_build::Builder::new();
    for file in &descriptors.file {
        json.register_file_descriptor(file.clone());
    }
    json.btree_map(["."]).ignore_unknown_fields().build(&[".marchland"])?;
    prost_build::Config::new()
        .bytes(["."])
        .btree_map(["."])
        // Rare, and inside what there is one of for every entity.
        .boxed(".marchland.v1.Description.ties")
        .boxed(".marchland.v1.Inventory.trade")
        .compile_fds(descriptors)?;
    Ok(())
}
