//! Where scripts' posts go.

use clap::Args;

#[derive(Args)]
#[command(next_help_heading = "The studio's backend")]
pub struct BackendArgs {
    /// Where to deliver what scripts post. Of the processes that have it, one at a time does
    #[arg(
        long,
        env = "MARCHLAND_BACKEND_URL",
        hide_env_values = true,
        value_name = "URL",
        requires = "backend_secret"
    )]
    pub backend_url: Option<String>,
    /// What signs each post: whsec_ and at least 24 bytes in base64. Of several, with commas, each does
    #[arg(
        long,
        env = "MARCHLAND_BACKEND_SECRET",
        hide_env_values = true,
        value_name = "SECRET",
        value_delimiter = ',',
        requires = "backend_url"
    )]
    pub backend_secret: Vec<marchland_webhooks::Secret>,
}
