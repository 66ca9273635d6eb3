//! Single services of the real binary, on servers of the test's choosing.

use super::{
    binary::{Running, get, marchland, metric},
    eventually,
    servers::free_ports,
};

pub struct Service {
    _process: Running,
    /// A gateway's clients connect here.
    pub port: u16,
    pub admin: u16,
}

impl Service {
    pub fn zone(flags: &str) -> Self {
        Self::start(|port| format!("zone --physics 127.0.0.1:{port} {flags}"))
    }

    pub fn gateway(flags: &str) -> Self {
        Self::start(|port| format!("gateway --auth guest --listen 127.0.0.1:{port} {flags}"))
    }

    pub fn start(args: impl FnOnce(u16) -> String) -> Self {
        let port = free_ports(2);
        let mut command = marchland(&format!("{} --admin-listen 127.0.0.1:{}", args(port), port + 1));
        Self { _process: Running::spawn(&mut command), port, admin: port + 1 }
    }

    pub async fn until_ready(&self) {
        until_ready(self.admin).await;
    }

    pub async fn until_unready(&self, cause: &str) {
        until_unready(self.admin, cause).await;
    }

    pub async fn until_metric(&self, series: &str, holds: impl Fn(f64) -> bool) {
        eventually(series, async || metric(self.admin, series).await.filter(|&it| holds(it))).await;
    }
}

pub async fn until_ready(admin: u16) {
    eventually("readiness", async || get(admin, "/readyz").await.filter(|(status, _)| *status == 200)).await;
}

/// Until both `/readyz` and the metric that alerts go by say so.
pub async fn until_unready(admin: u16, cause: &str) {
    let says_so = async || {
        get(admin, "/readyz").await.filter(|(status, reasons)| *status == 503 && reasons.contains(cause))?;
        get(admin, "/metrics")
            .await?
            .1
            .lines()
            .find(|it| it.starts_with("marchland_unready{") && it.ends_with(" 1"))
            .map(drop)
    };
    eventually(cause, says_so).await;
}
