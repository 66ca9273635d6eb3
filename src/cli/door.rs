//! Who may come in at a gateway, and how much each may ask.

use std::{path::PathBuf, time::Duration};

use clap::{Args, ValueEnum, builder::BoolishValueParser, value_parser};
use marchland_gateway::{AddressRange, Limits, OriginPattern};
use marchland_protocol::{MAX_VALUE_BYTES, MAX_VALUE_DEPTH};

const DEFAULTS: Limits = Limits::DEFAULT;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum AuthMode {
    /// Anyone. A new player gets a token that brings the same account back
    Guest,
    /// Whoever has a JWT from --jwt-issuer
    Jwt,
    /// Either. A guest can attach a JWT, and keep its characters
    Both,
}

/// What `dev` and `gateway` have alike.
#[derive(Args)]
pub struct DoorArgs {
    #[command(flatten)]
    pub jwt: JwtArgs,
    #[command(flatten)]
    pub edge: EdgeArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Args)]
#[command(next_help_heading = "For --auth jwt")]
pub struct JwtArgs {
    /// What a token's `iss` must be
    #[arg(long, env = "MARCHLAND_JWT_ISSUER", value_name = "ISSUER")]
    pub jwt_issuer: Option<String>,
    /// What its `aud` must name; of several, with commas, any one
    #[arg(long, env = "MARCHLAND_JWT_AUDIENCE", value_name = "AUDIENCE", value_delimiter = ',')]
    pub jwt_audience: Vec<String>,
    /// The secret for HS256, of at least 32 bytes
    #[arg(long, env = "MARCHLAND_JWT_SECRET", hide_env_values = true, value_name = "SECRET")]
    pub jwt_secret: Option<String>,
    /// Public keys for RS256 and ES256, in PEM or as a JWKS
    #[arg(long, env = "MARCHLAND_JWT_KEYS", value_name = "FILE")]
    pub jwt_keys: Option<PathBuf>,
    /// Where the issuer publishes its JWKS
    #[arg(
        long,
        env = "MARCHLAND_JWKS_URL",
        hide_env_values = true,
        value_name = "URL",
        conflicts_with = "jwt_keys"
    )]
    pub jwks_url: Option<String>,
    /// For a new --jwt-issuer that gives each player the same `sub` as this earlier one: they keep their accounts
    #[arg(long, env = "MARCHLAND_JWT_REPLACES", value_name = "ISSUER")]
    pub jwt_replaces: Option<String>,
    /// For a new --jwt-issuer with subjects of its own: its players get new accounts
    #[arg(long, env = "MARCHLAND_JWT_SEPARATE_ACCOUNTS", value_parser = BoolishValueParser::new())]
    pub jwt_separate_accounts: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Facing the internet")]
pub struct EdgeArgs {
    /// A PEM certificate chain, which turns on TLS for --listen
    #[arg(long, env = "MARCHLAND_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, env = "MARCHLAND_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Other sites whose pages may connect, with commas: https://play.example.com, https://*.example.com,
    /// http://localhost:* or *
    #[arg(long, env = "MARCHLAND_ALLOWED_ORIGINS", value_name = "ORIGIN", value_delimiter = ',')]
    pub allowed_origins: Vec<OriginPattern>,
    /// The proxies whose X-Forwarded-For is believed, with commas: 192.0.2.7 or 10.0.0.0/8
    #[arg(long, env = "MARCHLAND_TRUSTED_PROXIES", value_name = "RANGE", value_delimiter = ',')]
    pub trusted_proxies: Vec<AddressRange>,
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// The most clients at once. Others are told that the gateway is full
    #[arg(long, env = "MARCHLAND_MAX_CONNECTIONS", value_name = "N", default_value_t = DEFAULTS.connections, value_parser = count())]
    max_connections: u32,
    /// The most from one address. Loopback has no such limit
    #[arg(long, env = "MARCHLAND_MAX_CONNECTIONS_PER_ADDRESS", value_name = "N", default_value_t = DEFAULTS.connections_per_address, value_parser = count())]
    max_connections_per_address: u32,
    /// Logins, resumes and roster requests from one address. Loopback has no such limit
    #[arg(long, env = "MARCHLAND_MAX_LOGINS_PER_MINUTE", value_name = "N", default_value_t = DEFAULTS.logins_per_minute, value_parser = count())]
    max_logins_per_minute: u32,
    /// New guests from one address. Loopback has no such limit
    #[arg(long, env = "MARCHLAND_MAX_GUESTS_PER_HOUR", value_name = "N", default_value_t = DEFAULTS.guests_per_hour, value_parser = count())]
    max_guests_per_hour: u32,
    /// The longest message from a client
    #[arg(long, env = "MARCHLAND_MAX_MESSAGE_BYTES", value_name = "N", default_value_t = DEFAULTS.message_bytes, value_parser = value_parser!(u32).range(8192..=1 << 18))]
    max_message_bytes: u32,
    /// How fast a client's socket is read
    #[arg(long, env = "MARCHLAND_MAX_BYTES_PER_SECOND", value_name = "N", default_value_t = DEFAULTS.bytes_per_second, value_parser = value_parser!(u32).range(8192..=100_000_000))]
    max_bytes_per_second: u32,
    /// A client's messages [default: 60, and 3 for each tick]
    #[arg(long, env = "MARCHLAND_MAX_MESSAGES_PER_SECOND", value_name = "N", value_parser = count())]
    max_messages_per_second: Option<u32>,
    /// Its steps of movement [default: 5 for each tick]
    #[arg(long, env = "MARCHLAND_MAX_INPUTS_PER_SECOND", value_name = "N", value_parser = count())]
    max_inputs_per_second: Option<u32>,
    /// Its commands. Chat has a lower limit too, in game.toml
    #[arg(long, env = "MARCHLAND_MAX_COMMANDS_PER_SECOND", value_name = "N", default_value_t = DEFAULTS.commands_per_second, value_parser = count())]
    max_commands_per_second: u32,
    /// The size of a value that it sends to scripts
    #[arg(long, env = "MARCHLAND_MAX_VALUE_BYTES", value_name = "N", default_value_t = DEFAULTS.value_bytes, value_parser = value_parser!(u32).range(..=MAX_VALUE_BYTES as i64))]
    max_value_bytes: u32,
    /// How many lists and tables that may have within each other
    #[arg(long, env = "MARCHLAND_MAX_VALUE_DEPTH", value_name = "N", default_value_t = DEFAULTS.value_depth, value_parser = value_parser!(u32).range(..=MAX_VALUE_DEPTH as i64))]
    max_value_depth: u32,
    /// For each of the HTTP request, and the login that follows it
    #[arg(long, env = "MARCHLAND_LOGIN_TIMEOUT", value_name = "TIME", default_value_t = DEFAULTS.login_timeout.into(), value_parser = timeout)]
    login_timeout: humantime::Duration,
    /// How long a client may go on with a ping unanswered, or its messages unread
    #[arg(long, env = "MARCHLAND_IDLE_TIMEOUT", value_name = "TIME", default_value_t = DEFAULTS.idle_timeout.into(), value_parser = timeout)]
    idle_timeout: humantime::Duration,
    /// How long after a login its session can be resumed with no new token
    #[arg(long, env = "MARCHLAND_RESUME_LIFETIME", value_name = "TIME", default_value_t = DEFAULTS.resume_lifetime.into(), value_parser = timeout)]
    resume_lifetime: humantime::Duration,
}

impl From<&LimitArgs> for Limits {
    fn from(args: &LimitArgs) -> Self {
        Self {
            connections: args.max_connections,
            connections_per_address: args.max_connections_per_address,
            logins_per_minute: args.max_logins_per_minute,
            guests_per_hour: args.max_guests_per_hour,
            message_bytes: args.max_message_bytes,
            bytes_per_second: args.max_bytes_per_second,
            messages_per_second: args.max_messages_per_second,
            inputs_per_second: args.max_inputs_per_second,
            commands_per_second: args.max_commands_per_second,
            value_bytes: args.max_value_bytes,
            value_depth: args.max_value_depth,
            login_timeout: *args.login_timeout,
            idle_timeout: *args.idle_timeout,
            resume_lifetime: *args.resume_lifetime,
        }
    }
}

fn count() -> clap::builder::RangedI64ValueParser<u32> {
    value_parser!(u32).range(1..=1_000_000)
}

fn timeout(text: &str) -> Result<humantime::Duration, String> {
    let time = humantime::parse_duration(text).map_err(|cause| cause.to_string())?;
    let is_sensible = (Duration::from_secs(1)..=Duration::from_hours(365 * 24)).contains(&time);
    is_sensible.then(|| time.into()).ok_or("it must be from 1s to 365d".into())
}
