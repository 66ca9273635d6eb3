//! One world of format 2, as a data folder, a Redis snapshot and a backup. `checks.json` says what each of its players
//! recalls of it through the game's scripts, who is refused, and what the admin API shows.

use std::{collections::BTreeMap, fs};

use marchland_client::{Connection, Login};
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use super::{ADMIN_TOKEN, frozen, recall, serve_snapshot};
use crate::support::{
    binary::{Running, admin_args, marchland, ready_client, request, run_to_end, url},
    eventually,
    servers::free_ports,
};

#[derive(Deserialize)]
struct Checks {
    settings: BTreeMap<String, String>,
    players: Vec<Player>,
    refused: Vec<Refused>,
    admin: Vec<Request>,
}

#[derive(Deserialize)]
struct Player {
    name: String,
    token: String,
    recall: String,
}

#[derive(Deserialize)]
struct Refused {
    token: String,
    says: String,
}

#[derive(Deserialize)]
struct Request {
    request: String,
    body: Option<Value>,
    token: Option<String>,
    in_backup: bool,
    /// By JSON pointer.
    expect: BTreeMap<String, Value>,
}

impl Checks {
    fn read() -> Self {
        let mut checks: Self = serde_json::from_slice(&fs::read(frozen(2, "checks.json")).unwrap()).unwrap();
        checks.settings.insert("MARCHLAND_GAME".into(), frozen(2, "game").display().to_string());
        checks.settings.insert("MARCHLAND_ADMIN_TOKEN".into(), ADMIN_TOKEN.into());
        // Not frozen with the others, since the game keeps its ledger only until 2036.
        let lines = [("/lines/1/note", "event deposit"), ("/lines/2/reason", "trade")];
        checks.admin.push(Request {
            request: "GET /players/Ada/history?item=coin".into(),
            body: None,
            token: None,
            in_backup: false,
            expect: lines.map(|(pointer, value)| (pointer.into(), value.into())).into(),
        });
        checks
    }

    fn variables(&self) -> Vec<(&str, &str)> {
        self.settings.iter().map(|(name, value)| (&**name, &**value)).collect()
    }

    async fn assert_on(&self, port: u16) {
        let mut online = Vec::new();
        for Player { name, token, recall: expected } in &self.players {
            let mut player = ready_client(port, Login::token(token)).await;
            let recalls_it = async || {
                let said = recall(&mut player).await;
                println!("{name} recalls {said:?}");
                said.filter(|said| *said == expected.as_str().into())
            };
            eventually(expected, recalls_it).await;
            online.push(player);
        }
        for Refused { token, says } in &self.refused {
            let refusal = Connection::connect(&url(port), Login::token(token)).await.err().unwrap();
            assert!(refusal.to_string().contains(says), "{refusal}");
        }
        for asked in &self.admin {
            eventually(&asked.request, async || asked.is_answered_on(port + 1).await.then_some(())).await;
        }
    }
}

impl Request {
    async fn is_answered_on(&self, admin: u16) -> bool {
        let (route, token) = (self.request.replacen(' ', " /admin/v1", 1), self.token.as_deref());
        let head = format!("{route} HTTP/1.0\r\nAuthorization: Bearer {}", token.unwrap_or(ADMIN_TOKEN));
        let body = self.body.as_ref().map(Value::to_string).unwrap_or_default();
        let answer: Value =
            serde_json::from_str(&request(admin, &head, body.as_bytes()).await.unwrap().1).unwrap();
        println!("{route} gives {answer}");
        self.expect.iter().all(|(pointer, value)| answer.pointer(pointer) == Some(value))
    }
}

#[tokio::test]
async fn a_data_folder_opens_whole() {
    let (checks, data, port) = (Checks::read(), TempDir::new().unwrap(), free_ports(2));
    fs::copy(frozen(2, "world.redb"), data.path().join("world.redb")).unwrap();
    let _dev = Running::dev_with(port, data.path(), "", &checks.variables()).await;
    checks.assert_on(port).await;
}

#[tokio::test]
async fn a_backup_imports_whole() {
    let (mut checks, data, port) = (Checks::read(), TempDir::new().unwrap(), free_ports(2));
    checks.admin.retain(|request| request.in_backup);
    let _dev = Running::dev_with(port, data.path(), "", &checks.variables()).await;
    let mut import = marchland(&admin_args(port, &format!("--admin-token {ADMIN_TOKEN} import")));
    assert!(run_to_end(import.arg(frozen(2, "world.backup"))).await.status.success());
    checks.assert_on(port).await;
}

#[tokio::test]
async fn a_redis_opens_whole() {
    let (checks, port) = (Checks::read(), free_ports(2));
    let _cluster = serve_snapshot(&frozen(2, "redis.rdb"), port, &checks.variables()).await;
    checks.assert_on(port).await;
}
