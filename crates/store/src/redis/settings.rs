//! Whether Redis, as it is set up, keeps what it has acknowledged.

use std::collections::BTreeMap;

use redis::{RedisResult, Value, aio::MultiplexedConnection, cmd, from_redis_value};

const NAMES: [&str; 5] =
    ["appendonly", "appendfsync", "no-appendfsync-on-rewrite", "maxmemory", "maxmemory-policy"];
/// One of each command that `write.lua` leaves in the append-only file, with the arguments after its key.
const REPLAYED: [&[&str]; 3] = [&["HSET", "field", "1"], &["HDEL", "field"], &["HINCRBY", "field", "1"]];

type Settings = BTreeMap<String, String>;

/// A sentence for each way in which it could lose data, with what to change. `key` is one of the world's.
pub async fn risks(
    connection: &mut MultiplexedConnection,
    key: &str,
    has_own_user: bool,
) -> RedisResult<Vec<String>> {
    let configured = configured(connection).await?;
    let is_self_hosted = configured.is_some();
    let settings = if is_self_hosted { configured } else { from_info(connection).await? };
    let Some(settings) = settings else {
        return Ok(vec!["It does not tell its settings: give this user `+info`".into()]);
    };
    let mut risks = of_settings(&settings);
    if has_own_user {
        let must_tell = is_self_hosted || settings.get("version").is_some_and(|it| it.starts_with("7.0."));
        risks.extend(of_default_user(connection, key, must_tell).await?);
    }
    Ok(risks)
}

/// A setting that is not known counts as safe: INFO does not tell how often the file is synced.
fn of_settings(settings: &Settings) -> Vec<String> {
    let risk = |name: &str, safe: &str, harm: &str| {
        let value = settings.get(name).filter(|&value| value != safe)?;
        Some(format!("With `{name} {value}`, {harm}: set `{name} {safe}`"))
    };
    let latest_items = "a crash can lose the latest items";
    // The other policies evict only keys that expire, and a world has none.
    let evicts = settings.get("maxmemory").is_some_and(|most| most != "0")
        && settings.get("maxmemory-policy").is_some_and(|policy| policy.starts_with("allkeys"));
    let risks = [
        risk("appendonly", "yes", "a crash loses all since the last snapshot"),
        risk("appendfsync", "always", latest_items),
        risk("no-appendfsync-on-rewrite", "no", latest_items),
        risk("maxmemory-policy", "noeviction", "it drops bags and accounts when it is full")
            .filter(|_| evicts),
    ];
    risks.into_iter().flatten().collect()
}

/// Redis replays its file with the default user's rights, and silently skips each batch that those do not allow.
async fn of_default_user(
    connection: &mut MultiplexedConnection,
    key: &str,
    must_tell: bool,
) -> RedisResult<Option<String>> {
    const ADVICE: &str = "`user default off ~* +@all`";
    for command in REPLAYED {
        let mut dry_run = cmd("ACL");
        dry_run.arg(&["DRYRUN", "default", command[0], key]).arg(&command[1..]);
        match connection.send_packed_command(&dry_run).await? {
            Value::Okay => {}
            Value::ServerError(cause) if cause.code() == "NOPERM" && must_tell => {
                let advice = format!(
                    "give this user `+acl|dryrun`, and leave the default user its rights, as in {ADVICE}"
                );
                return Ok(Some(format!("It does not tell whether it can replay its file: {advice}")));
            }
            // A managed service, or a Redis before 7, has no such command.
            Value::ServerError(_) => break,
            _ => {
                return Ok(Some(format!(
                    "Its default user cannot replay its file, so a restart loses the world: set {ADVICE}"
                )));
            }
        }
    }
    Ok(None)
}

/// `None` if CONFIG is turned off, as managed services have it.
async fn configured(connection: &mut MultiplexedConnection) -> RedisResult<Option<Settings>> {
    let mut pipeline = redis::pipe();
    // One at a time, as Redis before 7 wants them.
    NAMES.iter().for_each(|name| _ = pipeline.cmd("CONFIG").arg("GET").arg(name));
    let replies = connection.send_packed_commands(&pipeline, 0, NAMES.len()).await?;
    let found = replies.into_iter().map(|reply| from_redis_value::<Settings>(reply).ok());
    let settings =
        found.collect::<Option<Vec<_>>>().map(|found| Settings::from_iter(found.into_iter().flatten()));
    Ok(settings.filter(|settings| settings.contains_key("appendonly")))
}

async fn from_info(connection: &mut MultiplexedConnection) -> RedisResult<Option<Settings>> {
    let Ok(info) = from_redis_value::<String>(connection.send_packed_command(&cmd("INFO")).await?) else {
        return Ok(None);
    };
    let field = |name| info_field(&info, name);
    let settings = [
        ("appendonly", Some(if field("aof_enabled") == Some("1") { "yes" } else { "no" })),
        ("version", field("redis_version")),
        ("maxmemory", field("maxmemory")),
        ("maxmemory-policy", field("maxmemory_policy")),
    ];
    Ok(Some(settings.into_iter().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect()))
}

pub fn info_field<'a>(info: &'a str, name: &str) -> Option<&'a str> {
    info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))
}
