//! How gateways and zone nodes reach NATS and Redis.

use std::path::PathBuf;

use clap::{Args, builder::BoolishValueParser};
use marchland_space::Label;

#[derive(Args)]
pub struct ClusterArgs {
    /// Goes before every key and subject, so that worlds can share servers
    #[arg(long, env = "MARCHLAND_WORLD", value_name = "NAME", default_value = "marchland")]
    pub world: Label,
    /// The NATS servers, with commas; tls:// for TLS
    #[arg(
        long,
        env = "MARCHLAND_NATS",
        value_name = "URL",
        hide_env_values = true,
        default_value = "nats://127.0.0.1:4222"
    )]
    pub nats: String,
    /// Who to log in to NATS as
    #[arg(long, env = "MARCHLAND_NATS_USER", value_name = "NAME", requires = "nats_password")]
    pub nats_user: Option<String>,
    /// That user's password
    #[arg(
        long,
        env = "MARCHLAND_NATS_PASSWORD",
        value_name = "PASSWORD",
        hide_env_values = true,
        requires = "nats_user"
    )]
    pub nats_password: Option<String>,
    /// A token to log in to NATS with
    #[arg(
        long,
        env = "MARCHLAND_NATS_TOKEN",
        value_name = "TOKEN",
        hide_env_values = true,
        conflicts_with = "nats_user"
    )]
    pub nats_token: Option<String>,
    /// A .creds file to log in to NATS with
    #[arg(long, env = "MARCHLAND_NATS_CREDS", value_name = "FILE", conflicts_with_all = ["nats_user", "nats_token"])]
    pub nats_creds: Option<PathBuf>,
    /// PEM certificates to trust for tls://, instead of the system's
    #[arg(long, env = "MARCHLAND_NATS_CA", value_name = "FILE")]
    pub nats_ca: Option<PathBuf>,
    /// A PEM certificate to show to NATS
    #[arg(long, env = "MARCHLAND_NATS_CERT", value_name = "FILE", requires = "nats_key")]
    pub nats_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, env = "MARCHLAND_NATS_KEY", value_name = "FILE", requires = "nats_cert")]
    pub nats_key: Option<PathBuf>,
    /// The Redis primary, or redis+sentinel://HOST:PORT[,..]/NAME for its Sentinels; rediss for TLS
    #[arg(
        long,
        env = "MARCHLAND_REDIS",
        value_name = "URL",
        hide_env_values = true,
        default_value = "redis://127.0.0.1:6379"
    )]
    pub redis: String,
    /// Who to log in to Redis as, if not its default user
    #[arg(long, env = "MARCHLAND_REDIS_USER", value_name = "NAME")]
    pub redis_user: Option<String>,
    /// That user's password
    #[arg(long, env = "MARCHLAND_REDIS_PASSWORD", value_name = "PASSWORD", hide_env_values = true)]
    pub redis_password: Option<String>,
    /// The password of the Sentinels, if they have one
    #[arg(long, env = "MARCHLAND_REDIS_SENTINEL_PASSWORD", value_name = "PASSWORD", hide_env_values = true)]
    pub redis_sentinel_password: Option<String>,
    /// PEM certificates to trust for rediss://, instead of the system's
    #[arg(long, env = "MARCHLAND_REDIS_CA", value_name = "FILE")]
    pub redis_ca: Option<PathBuf>,
    /// A PEM certificate to show to Redis
    #[arg(long, env = "MARCHLAND_REDIS_CERT", value_name = "FILE", requires = "redis_key")]
    pub redis_cert: Option<PathBuf>,
    /// The PEM key of that certificate
    #[arg(long, env = "MARCHLAND_REDIS_KEY", value_name = "FILE", requires = "redis_cert")]
    pub redis_key: Option<PathBuf>,
    /// Serve players on a Redis whose settings can lose their items and accounts
    #[arg(long, env = "MARCHLAND_ACCEPT_DATA_LOSS", value_parser = BoolishValueParser::new())]
    pub accept_data_loss: bool,
}
