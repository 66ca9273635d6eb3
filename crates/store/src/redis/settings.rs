//! What Redis's own settings put at risk.

use std::collections::BTreeMap;

pub const NAMES: [&str; 5] =
    ["appendonly", "appendfsync", "no-appendfsync-on-rewrite", "maxmemory", "maxmemory-policy"];

pub const UNKNOWN: &str = "Redis does not tell its settings. Acknowledged items survive its crash only with \
    `appendonly yes` and `appendfsync always`, and only `maxmemory-policy noeviction` keeps it from dropping \
    bags and leases";

pub fn risks(settings: &BTreeMap<String, String>) -> Vec<String> {
    let value_of = |name: &str| settings.get(name).map_or("", String::as_str);
    let risk = |name: &str, safe: &str, harm: &str| {
        let value = value_of(name);
        (value != safe).then(|| format!("Redis has `{name} {value}`: {harm}. Set it to `{safe}`"))
    };
    let latest_items = "a crash can lose the latest acknowledged items";
    let persistence = risk("appendonly", "yes", "a crash loses all since its last snapshot, items included")
        .or_else(|| risk("appendfsync", "always", latest_items))
        .or_else(|| risk("no-appendfsync-on-rewrite", "no", latest_items));
    let eviction = risk("maxmemory-policy", "noeviction", "when it is full, it can drop bags and leases");
    persistence.into_iter().chain(eviction.filter(|_| value_of("maxmemory") != "0")).collect()
}
