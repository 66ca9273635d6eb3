//! The real `marchland`, as processes.

use std::{
    collections::BTreeMap,
    path::Path,
    process::{ExitStatus, Output, Stdio},
};

use marchland_client::{Connection, Login, Session};
use serde_json::Value;
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    process::{Child, Command},
};

use super::{eventually, patiently, servers::free_ports};

pub const BINARY: &str = env!("CARGO_BIN_EXE_marchland");

pub type Variables<'a> = &'a [(&'a str, &'a str)];

/// `args` are split at spaces.
pub fn marchland(args: &str) -> Command {
    // Not the default, where whoever has played in this checkout has a world and its admin token. Nothing can
    // be made here, so no test finds what another has left.
    let data = "/dev/null/data";
    let mut command = without_outside_settings(Command::new(BINARY));
    command.args(args.split_whitespace()).env("MARCHLAND_DATA", data);
    command
}

/// For the gateway, or the `dev`, whose clients connect to `port`.
pub fn admin_args(port: u16, args: &str) -> String {
    format!("admin --url http://127.0.0.1:{} {args}", port + 1)
}

pub fn cluster_script(port: u16, data: &Path) -> Command {
    let mut script =
        without_outside_settings(Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/cluster")));
    script.env("CLUSTER_BIN", BINARY).env("CLUSTER_DIR", data).env("CLUSTER_PORT", port.to_string());
    script
}

fn without_outside_settings(mut command: Command) -> Command {
    for (name, _) in std::env::vars()
        .filter(|(name, _)| ["MARCHLAND_", "CLUSTER_", "OTEL_"].iter().any(|it| name.starts_with(it)))
    {
        command.env_remove(name);
    }
    command
}

pub async fn run_to_end(command: &mut Command) -> Output {
    patiently("a command to end", command.kill_on_drop(true).output()).await.unwrap()
}

/// Runs a command that must fail, and returns the last line of its errors.
pub async fn refusal(command: &mut Command) -> String {
    let output = run_to_end(command).await;
    assert_eq!(output.status.code(), Some(1), "{command:?}");
    String::from_utf8(output.stderr).unwrap().lines().last().unwrap().to_owned()
}

/// Runs a command that must succeed.
pub async fn output_of(args: &str) -> String {
    let output = run_to_end(&mut marchland(args)).await;
    assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The `--help` of every command, by its words after `marchland`.
pub async fn help_pages() -> BTreeMap<String, String> {
    let (mut pages, mut unread) = (BTreeMap::new(), vec![String::new()]);
    while let Some(command) = unread.pop() {
        let page = output_of(&format!("{command} --help")).await;
        let listed = page.lines().skip_while(|&line| line != "Commands:").take_while(|line| !line.is_empty());
        let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        let names = names.filter(|name| !["", "help"].contains(name));
        unread.extend(names.map(|name| format!("{command} {name}").trim().to_owned()));
        pages.insert(command, page);
    }
    pages
}

/// Runs bots, and returns their JSON report if they found nothing wrong.
pub async fn bots(port: u16, args: &str) -> Value {
    let output = run_to_end(&mut marchland(&format!("bots --json --url {} {args}", url(port)))).await;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn url(port: u16) -> String {
    format!("ws://127.0.0.1:{port}/ws")
}

pub async fn ready_client(port: u16, login: Login) -> Connection {
    let mut client = patiently("a welcome", Connection::connect(&url(port), login)).await.unwrap();
    play_until(&mut client, |session| session.is_ready()).await;
    client
}

/// `done` is asked after each message, and may act.
pub async fn play_until(client: &mut Connection, mut done: impl FnMut(&mut Session) -> bool) {
    let play = async {
        while !done(client.session_mut()) {
            client.next().await.unwrap();
        }
    };
    patiently("a client", play).await;
}

/// The status and the body.
pub async fn get(port: u16, path: &str) -> Option<(u16, String)> {
    request(port, &format!("GET {path} HTTP/1.0"), &[]).await
}

/// `head` is the request line, and any headers.
pub async fn request(port: u16, head: &str, body: &[u8]) -> Option<(u16, String)> {
    let (mut socket, mut response) = (TcpStream::connect(("127.0.0.1", port)).await.ok()?, String::new());
    let head = format!("{head}\r\nContent-Length: {}\r\n\r\n", body.len());
    socket.write_all(&[head.as_bytes(), body].concat()).await.ok()?;
    socket.read_to_string(&mut response).await.ok()?;
    Some((response.split(' ').nth(1)?.parse().ok()?, response.split_once("\r\n\r\n")?.1.to_owned()))
}

pub async fn metric(port: u16, series: &str) -> Option<f64> {
    let (_, metrics) = get(port, "/metrics").await?;
    metrics.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}

/// A process that is asked to stop when dropped.
pub struct Running {
    child: Child,
    output: NamedTempFile,
}

impl Running {
    pub fn spawn(command: &mut Command) -> Self {
        let output = NamedTempFile::new().unwrap();
        let file = || output.as_file().try_clone().unwrap();
        Self { child: command.stdin(Stdio::null()).stdout(file()).stderr(file()).spawn().unwrap(), output }
    }

    /// `marchland dev`, with its admin port after `port`.
    pub async fn dev(port: u16, data: &Path, args: &str) -> Self {
        Self::dev_with(port, data, args, &[]).await
    }

    pub async fn dev_with(port: u16, data: &Path, args: &str, variables: Variables<'_>) -> Self {
        let addresses = format!("--listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{}", port + 1);
        let mut command = marchland(&format!("dev {addresses} {args}"));
        Self::spawn(command.arg("--data").arg(data).envs(variables.iter().copied())).saying(&url(port)).await
    }

    /// `scripts/cluster`, on the ports of [`cluster_ports`].
    pub async fn cluster(port: u16, data: &Path, variables: Variables<'_>) -> Self {
        Self::spawn(cluster_script(port, data).envs(variables.iter().copied())).saying(&url(port)).await
    }

    pub fn id(&self) -> u32 {
        self.child.id().unwrap()
    }

    /// Standard output and error so far.
    pub fn output(&self) -> String {
        std::fs::read_to_string(&self.output).unwrap()
    }

    pub async fn saying(mut self, text: &str) -> Self {
        let has_said_it = async || {
            let ended = self.child.try_wait().unwrap();
            assert!(ended.is_none(), "{}", self.output());
            self.output().contains(text).then_some(())
        };
        eventually(text, has_said_it).await;
        self
    }

    /// `name` is as `kill` knows it.
    pub async fn end_with_signal(self, name: &str) -> ExitStatus {
        self.signal(name);
        self.end().await.0
    }

    /// Waits for it to end, and returns its output too.
    pub async fn end(mut self) -> (ExitStatus, String) {
        (patiently("a process to end", self.child.wait()).await.unwrap(), self.output())
    }

    pub fn signal(&self, name: &str) {
        self.child.id().into_iter().for_each(|id| signal(&id.to_string(), name));
    }
}

pub fn signal(process: &str, name: &str) {
    std::process::Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap();
}

impl Drop for Running {
    fn drop(&mut self) {
        // Not SIGKILL: the cluster script must get to stop its children.
        self.signal("TERM");
    }
}

/// The gateway's port, and the admin ports of the two zone nodes.
pub fn cluster_ports() -> (u16, [u16; 2]) {
    let port = free_ports(42);
    (port, [port + 21, port + 22])
}
