use std::{env, error::Error, fs};

use protox::prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let public = env::var("DEP_MARCHLAND_PROTOCOL_PROTO_DIR")?;
    let mut descriptors = protox::compile(["marchland/c/v1/api.proto"], ["proto", &public])?;
    prost_build::Config::new()
        .extern_path(".marchland.v1", "::marchland_protocol")
        .compile_fds(descriptors.clone())?;
    descriptors.file.iter_mut().for_each(|file| file.source_code_info = None);
    Ok(fs::write(env::var("OUT_DIR")? + "/descriptors.binpb", descriptors.encode_to_vec())?)
}
