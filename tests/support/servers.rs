//! Real NATS and Redis servers, each for one test.

use std::{
    net::TcpListener,
    path::Path,
    process::Stdio,
    sync::{
        LazyLock,
        atomic::{AtomicU16, Ordering::Relaxed},
    },
};

use marchland_store::RedisStore;
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    process::{Child, Command},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{PATIENCE, eventually};

/// The first of `count` free ports in a row. They lie below the range that the kernel hands out, so
/// they stay free until they are used.
pub fn free_ports(count: u16) -> u16 {
    /// Holding the first port of a range keeps another run of the tests out of them.
    static CLAIM: LazyLock<(u16, TcpListener)> = LazyLock::new(|| {
        let claim = |first| Some((first, TcpListener::bind(("127.0.0.1", first)).ok()?));
        (20_000..30_000).step_by(2000).find_map(claim).expect("too many runs at once")
    });
    static TAKEN: AtomicU16 = AtomicU16::new(1);
    let candidates = std::iter::repeat_with(|| CLAIM.0 + TAKEN.fetch_add(count, Relaxed));
    let is_free =
        |&first: &u16| (first..first + count).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    candidates.take(100).find(is_free).expect("no free ports")
}

/// For a test's own reads and writes, which a slow disk must not fail.
pub fn redis_store(url: &str, world: &str) -> RedisStore {
    RedisStore::new(url, world.parse().unwrap()).unwrap().with_patience(PATIENCE)
}

/// Killed when dropped.
pub struct Server {
    pub url: String,
    port: u16,
    command: Command,
    process: Option<Child>,
    folder: TempDir,
}

impl Server {
    pub async fn nats(port: u16) -> Self {
        Self::nats_with(port, "").await
    }

    pub async fn nats_with(port: u16, settings: &str) -> Self {
        Self::start("nats", ["--addr", "127.0.0.1"].into_iter().chain(settings.split_whitespace()), port)
            .await
    }

    pub async fn redis(port: u16) -> Self {
        Self::redis_with(port, "").await
    }

    /// `settings` override those that keep every write.
    pub async fn redis_with(port: u16, settings: &str) -> Self {
        let durable = ["--bind", "127.0.0.1", "--save", "", "--appendonly", "yes", "--appendfsync", "always"];
        Self::start("redis", durable.into_iter().chain(settings.split_whitespace()), port).await
    }

    /// Starts on a copy of a snapshot.
    pub async fn redis_from(port: u16, snapshot: &Path) -> Self {
        let mut server = Self::redis_with(port, "--appendonly no").await;
        server.kill().await;
        std::fs::copy(snapshot, server.folder.path().join("dump.rdb")).unwrap();
        server.restart().await;
        server
    }

    /// How many changes Redis has made since it started.
    pub async fn writes(&self) -> u64 {
        self.figure("rdb_changes_since_last_save").await
    }

    /// Of Redis's INFO.
    pub async fn figure(&self, name: &str) -> u64 {
        let (mut socket, mut info) =
            (TcpStream::connect(("127.0.0.1", self.port)).await.unwrap(), String::new());
        socket.write_all(b"INFO\r\nQUIT\r\n").await.unwrap();
        socket.read_to_string(&mut info).await.unwrap();
        info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.parse().ok()).unwrap()
    }

    pub async fn kill(&mut self) {
        self.process.take().unwrap().kill().await.unwrap();
    }

    /// On the same port, with the same data.
    pub async fn restart(&mut self) {
        let url = &self.url;
        let process = self
            .command
            .spawn()
            .unwrap_or_else(|cause| panic!("cannot start {url}; scripts/test installs it: {cause}"));
        self.process = Some(process);
        eventually(url, async || TcpStream::connect(("127.0.0.1", self.port)).await.ok()).await;
    }

    async fn start(kind: &str, args: impl Iterator<Item = &str>, port: u16) -> Self {
        let (mut command, folder) = (Command::new(format!("{kind}-server")), TempDir::new().unwrap());
        command.args(["--port", &port.to_string()]).args(args).current_dir(&folder);
        command.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
        let mut server =
            Self { url: format!("{kind}://127.0.0.1:{port}"), port, command, process: None, folder };
        server.restart().await;
        server
    }
}

/// The physics service, on a runtime of its own so that its connections end with it.
pub struct PhysicsServer {
    pub address: String,
    _stop: DropGuard,
}

impl PhysicsServer {
    pub fn start() -> Self {
        let (listener, stop) =
            (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), CancellationToken::new());
        let server =
            Self { address: listener.local_addr().unwrap().to_string(), _stop: stop.clone().drop_guard() };
        listener.set_nonblocking(true).unwrap();
        let serve = async {
            marchland_physics::serve(tokio::net::TcpListener::from_std(listener).unwrap(), stop)
                .await
                .unwrap()
        };
        std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serve)
        });
        server
    }
}
