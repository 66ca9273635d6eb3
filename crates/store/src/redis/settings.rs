//! What Redis's own settings put at risk.

use std::collections::BTreeMap;

pub const NAMES: [&str; 5] =
    ["appendonly", "appendfsync", "no-appendfsync-on-rewrite", "maxmemory", "maxmemory-policy"];

pub const UNKNOWN: &str = "Redis does not tell its settings. Acknowledged items survive its crash only with \
    `appendonly yes` and `appendfsync always`, and only `maxmemory-policy noeviction` keeps it from dropping bags and leases";

pub fn risks(settings: &BTreeMap<String, String>) -> Vec<String> {
    let [append_only, fsync, lax_on_rewrite, max_memory, policy] =
        NAMES.map(|name| settings.get(name).map_or("", String::as_str));
    let persistence = match () {
        () if append_only != "yes" => {
            Some("Redis has `appendonly no`: if it crashes, all since its last snapshot is lost, items included. Set `appendonly yes`".into())
        }
        () if fsync != "always" => Some(format!(
            "Redis has `appendfsync {fsync}`: if it or its machine crashes, the latest acknowledged items can be lost. Set `appendfsync always`"
        )),
        () if lax_on_rewrite == "yes" => Some(
            "Redis has `no-appendfsync-on-rewrite yes`: if its machine crashes during a rewrite, acknowledged items can be lost. Set it to `no`".into(),
        ),
        () => None,
    };
    let eviction = (policy != "noeviction" && max_memory != "0").then(|| {
        format!("Redis has `maxmemory-policy {policy}`: when it is full, it can drop bags and leases. Set `maxmemory-policy noeviction`")
    });
    persistence.into_iter().chain(eviction).collect()
}
