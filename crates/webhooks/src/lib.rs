//! Delivers a world's posts to the studio's backend, in the form of Standard Webhooks. Internal: no stable API.

mod courier;
mod endpoint;
mod webhook;

use marchland_telemetry::declare;

pub use crate::{
    courier::Courier,
    endpoint::{Endpoint, HttpEndpoint},
    webhook::{Secret, WeakSecret, Webhook},
};

pub fn declare_metrics() {
    declare::gauge(
        "marchland_posts_waiting",
        "Posts that the backend has yet to take, if this process delivers them.",
    );
    declare::counters(
        "marchland_post_attempts_total",
        ("outcome", &["delivered", "failed"]),
        "Tries at delivering a post.",
    );
}
