use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let (public, present) = (
        std::env::var("DEP_MARCHLAND_PROTOCOL_PROTO_DIR")?,
        std::env::var("DEP_MARCHLAND_CLUSTER_PROTO_PROTO_DIR")?,
    );
    prost_build::Config::new()
        .bytes(["."])
        .btree_map(["."])
        .extern_path(".marchland.v1", "::marchland_protocol")
        .extern_path(".marchland.cluster.v2", "::marchland_cluster_proto")
        .compile_fds(protox::compile(["marchland/cluster/v1/record.proto"], ["proto", &public, &present])?)?;
    Ok(())
}
