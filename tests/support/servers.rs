//! Real NATS and Redis servers, each for one test.

use std::{fs::File, net::TcpListener, ops::Range, os::unix::fs::FileExt, path::Path, process::Stdio};

use marchland_store::RedisStore;
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    process::{Child, Command},
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{PATIENCE, binary::signal, eventually};

/// Below the range that the kernel hands out, so they stay free until they are used.
const PORTS: Range<u16> = 20_000..30_000;

/// The first of `count` free ports in a row. All test processes take turns at one counter, so that a port is not used
/// again while a service of an earlier test may still try to reach it.
pub fn free_ports(count: u16) -> u16 {
    let path = std::env::temp_dir().join("marchland-test-ports");
    let counter = File::options().read(true).write(true).create(true).truncate(false).open(path).unwrap();
    counter.lock().unwrap();
    let mut next = [0; 2];
    counter.read_at(&mut next, 0).unwrap();
    let candidates = (u16::from_le_bytes(next).max(PORTS.start)..PORTS.end).chain(PORTS);
    let is_free =
        |&first: &u16| (first..first + count).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    let first = candidates.into_iter().find(is_free).expect("no free ports");
    counter.write_all_at(&(first + count).to_le_bytes(), 0).unwrap();
    first
}

/// For a test's own reads and writes, which a slow disk must not fail.
pub fn redis_store(url: &str, world: &str) -> RedisStore {
    RedisStore::new(url, world.parse().unwrap()).unwrap().with_patience(PATIENCE)
}

/// Killed when dropped.
pub struct Server {
    pub url: String,
    pub port: u16,
    launch: Command,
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

    /// Of `primary`, under the name `world`.
    pub async fn sentinel(port: u16, primary: &Self) -> Self {
        let (mut launch, folder) = (Command::new("redis-server"), TempDir::new().unwrap());
        let settings = format!(
            "bind 127.0.0.1\nport {port}\nsentinel monitor world 127.0.0.1 {} 2\n\
             sentinel down-after-milliseconds world 1000\nsentinel failover-timeout world 3000\n",
            primary.port
        );
        std::fs::write(folder.path().join("sentinel.conf"), settings).unwrap();
        launch
            .args(["sentinel.conf", "--sentinel"])
            .current_dir(&folder)
            .stdout(Stdio::null())
            .kill_on_drop(true);
        let mut server = Self { url: format!("127.0.0.1:{port}"), port, launch, process: None, folder };
        server.restart().await;
        server
    }

    /// Returns once it has caught up.
    pub async fn replica_of(primary: &Self, settings: &str) -> Self {
        primary.command("CONFIG SET repl-diskless-sync-delay 0").await;
        let before = primary.command("INFO replication").await.matches("state=online").count();
        let settings =
            format!("--replicaof 127.0.0.1 {} --repl-diskless-sync-delay 0 {settings}", primary.port);
        let replica = Self::redis_with(free_ports(1), &settings).await;
        let is_online =
            async || primary.command("INFO replication").await.matches("state=online").nth(before).map(drop);
        eventually("the replica", is_online).await;
        replica
    }

    /// Starts on a copy of a snapshot.
    pub async fn redis_from(port: u16, snapshot: &Path) -> Self {
        let mut server = Self::redis_with(port, "--appendonly no").await;
        server.kill().await;
        std::fs::copy(snapshot, server.folder.path().join("dump.rdb")).unwrap();
        server.restart().await;
        server.command("CONFIG SET appendonly yes").await;
        server
    }

    /// Has Redis carry out a command, as its default user. Returns the reply as it comes, or what came of it before
    /// the connection was reset: a failover ends every connection.
    pub async fn command(&self, command: &str) -> String {
        let (mut socket, mut reply) =
            (TcpStream::connect(("127.0.0.1", self.port)).await.unwrap(), Vec::new());
        let _ = socket.write_all(format!("{command}\r\nQUIT\r\n").as_bytes()).await;
        // A Sentinel knows no QUIT, and names it in its last reply.
        while matches!(socket.read_buf(&mut reply).await, Ok(1..))
            && !reply.windows(4).any(|it| it == b"QUIT")
        {}
        String::from_utf8_lossy(&reply).into()
    }

    /// `name` is as `kill` knows it.
    pub fn signal(&self, name: &str) {
        signal(&self.process.as_ref().unwrap().id().unwrap().to_string(), name);
    }

    /// How many changes Redis has made since it started.
    pub async fn writes(&self) -> u64 {
        self.figure("rdb_changes_since_last_save").await
    }

    /// Of Redis's INFO.
    pub async fn figure(&self, name: &str) -> u64 {
        self.command("INFO")
            .await
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.parse().ok())
            .unwrap()
    }

    pub async fn kill(&mut self) {
        self.process.take().unwrap().kill().await.unwrap();
    }

    /// On the same port, with the same data.
    pub async fn restart(&mut self) {
        let url = &self.url;
        let process = self
            .launch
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
            Self { url: format!("{kind}://127.0.0.1:{port}"), port, launch: command, process: None, folder };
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
