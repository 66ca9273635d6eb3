use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::metadata=proto_dir={}/proto", std::env::var("CARGO_MANIFEST_DIR")?);
    let public = std::env::var("DEP_MARCHLAND_PROTOCOL_PROTO_DIR")?;
    let files = ["backup", "bus", "frame", "physics", "record", "tick"]
        .map(|name| format!("marchland/cluster/v2/{name}.proto"));
    tonic_prost_build::configure()
        .bytes(".")
        .btree_map(".")
        // Rare or large, and inside messages that are moved by the thousand.
        .boxed(".marchland.cluster.v2.Spawn.provisional")
        .boxed(".marchland.cluster.v2.Spawn.durable")
        .boxed(".marchland.cluster.v2.Spawn.audience")
        .boxed(".marchland.cluster.v2.PrivateChange.durable")
        .boxed(".marchland.cluster.v2.Letter.body.arrival")
        .boxed(".marchland.cluster.v2.Mail.letter")
        .boxed(".marchland.cluster.v2.TracedCommand.refusal")
        .boxed(".marchland.cluster.v2.EntityRecord.character")
        .boxed(".marchland.cluster.v2.RecordChange.content.entity")
        .extern_path(".marchland.v1", "::marchland_protocol")
        .compile_fds(protox::compile(files, ["proto", &public])?)?;
    Ok(())
}
