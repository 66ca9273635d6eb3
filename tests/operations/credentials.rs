//! NATS and Redis behind passwords and TLS.

use std::fs;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use marchland_client::Login;
use nkeys::KeyPair;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::ready_client;
use crate::support::{
    binary::{Running, admin_args, get, marchland, output_of, refusal},
    certificates::Certificates,
    eventually,
    servers::{Server, free_ports},
};

const TOKEN: &str = "--admin-token correct-horse-battery";
const PASSWORD: &str = "s3cr@t/:%";
const ESCAPED_PASSWORD: &str = "s3cr%40t%2F%3A%25";

/// Both want a password and a client's certificate. Returns the flags that give those.
async fn guarded_servers(files: &Certificates) -> ([Server; 2], String) {
    let [ca, certificate, key] = ["ca.pem", "server.pem", "server.key"].map(|name| files.path(name));
    let [nats, redis] = [(); 2].map(|()| free_ports(1));
    let nats_settings = format!(
        "--user ada --pass {PASSWORD} --tlsverify --tlscert {certificate} --tlskey {key} --tlscacert {ca}"
    );
    let redis_settings = format!(
        "--port 0 --tls-port {redis} --tls-cert-file {certificate} --tls-key-file {key} --tls-ca-cert-file {ca} \
         --user default off ~* +@all --user ada on >{PASSWORD} ~{{marchland}}:* +@hash +@transaction +@scripting +@connection +time +info +unlink +rename +config|get +acl|dryrun"
    );
    let servers =
        [Server::nats_with(nats, &nats_settings).await, Server::redis_with(redis, &redis_settings).await];
    let [certificate, key] = ["client.pem", "client.key"].map(|name| files.path(name));
    let flags = [("nats", "tls", nats), ("redis", "rediss", redis)].map(|(it, scheme, port)| {
        format!(
            "--{it} {scheme}://127.0.0.1:{port} --{it}-user ada --{it}-password {PASSWORD} \
             --{it}-ca {ca} --{it}-cert {certificate} --{it}-key {key}"
        )
    });
    (servers, flags.join(" "))
}

async fn until_answer(admin: u16, is_wanted: impl Fn(&str) -> bool) -> String {
    eventually("/readyz", async || get(admin, "/readyz").await.filter(|(_, it)| is_wanted(it))).await.1
}

/// Starts a zone node, and waits until its `/readyz` is as wanted.
async fn until_readiness(flags: &str, is_wanted: impl Fn(&str) -> bool) -> Running {
    let (admin, physics) = (free_ports(1), free_ports(1));
    let args = format!("zone --admin-listen 127.0.0.1:{admin} --physics 127.0.0.1:{physics} {flags}");
    let zone = Running::spawn(&mut marchland(&args));
    let reasons = until_answer(admin, is_wanted).await;
    assert!(!(reasons + &zone.output()).contains("s3cr"), "{}", zone.output());
    zone
}

#[tokio::test]
async fn a_world_plays_on_servers_that_want_passwords_and_certificates() {
    let files = Certificates::new();
    let (([_nats, mut redis], flags), port) = (guarded_servers(&files).await, free_ports(2));
    let _zone = until_readiness(&flags, |reasons| reasons == "ready\n").await;
    let args = format!(
        "gateway --auth guest --listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{} {TOKEN} {flags}",
        port + 1
    );
    let _gateway = Running::spawn(&mut marchland(&args));
    until_answer(port + 1, |reasons| reasons == "ready\n").await;
    let token = ready_client(port, Login::guest("Ada")).await.session().welcome().token.clone();

    output_of(&admin_args(port, &format!("{TOKEN} audit"))).await;

    // With other rights for its default user, Redis 7.0 would not read back what it has written.
    redis.kill().await;
    until_answer(port + 1, |reasons| reasons.contains("Redis")).await;
    redis.restart().await;
    until_answer(port + 1, |reasons| reasons == "ready\n").await;
    ready_client(port, Login::token(token)).await;
}

#[tokio::test]
async fn a_node_says_why_nats_no_longer_lets_it_in_or_lets_it_do_nothing() {
    let (folder, redis, [port, admin]) =
        (TempDir::new().unwrap(), Server::redis(free_ports(1)).await, [(); 2].map(|()| free_ports(1)));
    let mut nats = Server::nats_with(port, "--user ada --pass one").await;
    let args = format!(
        "zone --redis {} --nats ada:one@127.0.0.1:{port} --physics 127.0.0.1:{} --admin-listen 127.0.0.1:{admin}",
        redis.url,
        free_ports(1)
    );
    let _zone = Running::spawn(&mut marchland(&args));
    until_answer(admin, |reasons| reasons == "ready\n").await;

    for (user, cause) in [
        ("password: two", "authorization violation"),
        ("password: one, permissions: { subscribe: 'other.>' }", "permissions violation"),
    ] {
        let file = folder.path().join("nats.conf");
        fs::write(&file, format!("authorization {{ users: [{{ user: ada, {user} }}] }}")).unwrap();
        nats.kill().await;
        nats = Server::nats_with(port, &format!("-c {}", file.display())).await;
        until_answer(admin, |reasons| reasons.to_lowercase().contains(cause)).await;
    }
}

#[tokio::test]
async fn a_wrong_password_or_an_unknown_authority_is_named_for_each_server() {
    let (files, strangers) = (Certificates::new(), Certificates::new());
    let (_servers, flags) = guarded_servers(&files).await;
    let says = |causes: [&'static str; 2]| {
        move |reasons: &str| {
            let has = |(server, cause)| {
                reasons.lines().any(|it| it.starts_with(server) && it.to_lowercase().contains(cause))
            };
            ["NATS", "Redis"].into_iter().zip(causes).all(has)
        }
    };
    until_readiness(&flags.replace(PASSWORD, "s3cr"), says(["authorization", "password"])).await;
    until_readiness(
        &flags.replace(&files.path("ca.pem"), &strangers.path("ca.pem")),
        says(["certificate"; 2]),
    )
    .await;
}

/// The configuration of a server that trusts an operator, and a `.creds` file for one of its users.
fn operator_and_user() -> (String, String) {
    let sign = |subject: &KeyPair, issuer: &KeyPair, mut claims: Value| {
        claims["version"] = 2.into();
        let claims =
            json!({ "iss": issuer.public_key(), "sub": subject.public_key(), "iat": 1, "nats": claims });
        let parts = [json!({ "typ": "JWT", "alg": "ed25519-nkey" }), claims];
        let signed = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
    };
    let (operator, account, user) = (KeyPair::new_operator(), KeyPair::new_account(), KeyPair::new_user());
    let configuration = format!(
        "operator: {}\nresolver: MEMORY\nresolver_preload: {{ {}: {} }}",
        sign(&operator, &operator, json!({ "type": "operator" })),
        account.public_key(),
        sign(
            &account,
            &operator,
            json!({ "type": "account", "limits": { "conn": -1, "subs": -1, "payload": -1 } })
        ),
    );
    let block = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n");
    let token = sign(&user, &account, json!({ "type": "user", "subs": -1, "payload": -1 }));
    (configuration, block("NATS USER JWT", token) + &block("USER NKEY SEED", user.seed().unwrap()))
}

#[tokio::test]
async fn nats_takes_a_token_a_creds_file_or_what_is_in_its_url() {
    let (folder, (configuration, creds)) = (TempDir::new().unwrap(), operator_and_user());
    let write = |name, text| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let redis = Server::redis_with(free_ports(1), &format!("--requirepass {PASSWORD}")).await;
    let redis = redis.url.replace("//", &format!("//:{ESCAPED_PASSWORD}@"));
    for (settings, in_url, flags) in [
        (format!("--auth {PASSWORD}"), String::new(), format!("--nats-token {PASSWORD}")),
        (format!("--auth {PASSWORD}"), format!("{ESCAPED_PASSWORD}@"), String::new()),
        (format!("--user ada --pass {PASSWORD}"), format!("ada:{ESCAPED_PASSWORD}@"), String::new()),
        (
            format!("-c {}", write("nats.conf", configuration)),
            String::new(),
            format!("--nats-creds {}", write("ada.creds", creds)),
        ),
    ] {
        let nats = Server::nats_with(free_ports(1), &settings).await;
        let url = nats.url.replace("//", &format!("//{in_url}"));
        until_readiness(&format!("--redis {redis} --nats {url} {flags}"), |reasons| reasons == "ready\n")
            .await;
    }
}

#[tokio::test]
async fn a_file_that_cannot_serve_is_named_at_the_start() {
    let (files, absent) = (Certificates::new(), format!("127.0.0.1:{}", free_ports(1)));
    let (ca, key) = (files.path("ca.pem"), files.path("client.key"));
    for (flags, cause) in [
        ("--nats-ca nowhere.pem".into(), "--nats-ca: cannot read nowhere.pem"),
        (format!("--redis-ca {key}"), "holds no certificate"),
        (format!("--redis-cert {ca} --redis-key {ca}"), "holds no private key"),
        (format!("--nats-creds {ca}"), "--nats-creds: "),
        (format!("--nats-ca {ca}"), "tls://"),
        (format!("--redis-ca {ca}"), "rediss://"),
    ] {
        let args = format!(
            "zone --admin-listen 127.0.0.1:0 --nats {absent} --redis redis://{absent} --physics {absent} {flags}"
        );
        let error = refusal(&mut marchland(&args)).await;
        assert!(error.contains(cause), "{error}");
    }
}
