//! Real NATS and Redis servers, each for one test.

use std::{
    net::TcpListener,
    process::Stdio,
    sync::atomic::{AtomicU16, Ordering::Relaxed},
};

use tempfile::TempDir;
use tokio::{
    net::TcpStream,
    process::{Child, Command},
};

use super::eventually;

/// The first of `count` free ports in a row. They lie below the range that the kernel hands out, so
/// they stay free until they are used.
pub fn free_ports(count: u16) -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let base = 20_000 + (std::process::id() % 10) as u16 * 1000;
    let candidates = std::iter::repeat_with(|| base + TAKEN.fetch_add(count, Relaxed));
    let is_free =
        |&first: &u16| (first..first + count).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    candidates.take(100).find(is_free).expect("no free ports")
}

/// Killed when dropped.
pub struct Server {
    pub url: String,
    _process: Child,
    _folder: TempDir,
}

impl Server {
    pub async fn nats(port: u16) -> Self {
        Self::start("nats", &["--addr", "127.0.0.1"], port).await
    }

    pub async fn redis(port: u16) -> Self {
        Self::start(
            "redis",
            &["--bind", "127.0.0.1", "--save", "", "--appendonly", "yes", "--appendfsync", "always"],
            port,
        )
        .await
    }

    async fn start(kind: &str, args: &[&str], port: u16) -> Self {
        let (program, folder) = (format!("{kind}-server"), TempDir::new().unwrap());
        let mut command = Command::new(&program);
        command.args(args).args(["--port", &port.to_string()]).current_dir(&folder);
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn();
        let process = process
            .unwrap_or_else(|cause| panic!("cannot run {program}, which scripts/test installs: {cause}"));
        eventually(&program, async || TcpStream::connect(("127.0.0.1", port)).await.ok()).await;
        Self { url: format!("{kind}://127.0.0.1:{port}"), _process: process, _folder: folder }
    }
}
