use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let public = std::env::var("DEP_MARCHLAND_PROTOCOL_PROTO_DIR")?;
    let files = ["backup", "bus", "frame", "physics", "record", "tick"]
        .map(|name| format!("marchland/cluster/v1/{name}.proto"));
    tonic_prost_build::configure()
        .bytes(".")
        .btree_map(".")
        // Rare or large, and inside messages that are moved by the thousand.
        .boxed(".marchland.cluster.v1.Spawn.provisional")
        .boxed(".marchland.cluster.v1.Spawn.durable")
        .boxed(".marchland.cluster.v1.Spawn.audience")
        .boxed(".marchland.cluster.v1.PrivateChange.durable")
        .boxed(".marchland.cluster.v1.Letter.body.arrival")
        .boxed(".marchland.cluster.v1.Mail.letter")
        .boxed(".marchland.cluster.v1.TracedCommand.refusal")
        .boxed(".marchland.cluster.v1.EntityRecord.role.character")
        .boxed(".marchland.cluster.v1.CharacterRecord.trade")
        .extern_path(".marchland.v1", "::marchland_protocol")
        .compile_fds(protox::compile(files, ["proto", &public])?)?;
    Ok(())
}
