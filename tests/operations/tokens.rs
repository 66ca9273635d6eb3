//! Logging in with a JWT.

use std::fs;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use futures_util::{SinkExt, future::join_all};
use marchland_client::{ClientError, Connection, Login, attach_identity, create_character, list_characters};
use marchland_protocol::{Error, ErrorCode, SUBPROTOCOL_JSON};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::Instant;

use super::ready_client;
use crate::support::{
    binary::{Running, Variables, admin_args, get, marchland, refusal, run_to_end, url},
    collector::Collector,
    eventually,
    issuer::{JWT_FLAGS, MockIssuer, Signer, claims},
    servers::{Server, free_ports},
    services::Service,
    socket::{Socket, binary, text},
};

const SECRET: &str = "thirty-two-bytes-and-a-few-to-spare";

struct World {
    port: u16,
    dev: Running,
    _data: TempDir,
}

impl World {
    async fn start(keys: &str, variables: Variables<'_>) -> Self {
        let (port, data) = (free_ports(2), TempDir::new().unwrap());
        let dev = Running::dev_with(port, data.path(), &format!("{JWT_FLAGS} {keys}"), variables).await;
        Self { port, dev, _data: data }
    }

    async fn log_in(&self, token: &str) -> Result<(), Error> {
        match Connection::connect(&url(self.port), Login::token(token)).await {
            Ok(_) => Ok(()),
            Err(ClientError::Goodbye(reason)) => Err(reason),
            Err(other) => panic!("{other}"),
        }
    }

    async fn assert_refuses(&self, token: &str, code: ErrorCode, cause: &str) {
        let refusal = self.log_in(token).await.expect_err(cause);
        assert!(refusal.code() == code && refusal.message.contains(cause), "{cause}: {refusal}");
    }
}

/// A null takes the claim out.
fn claims_but(name: &str, value: Value) -> Value {
    let mut claims = claims("ada");
    claims[name] = value;
    claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    claims
}

fn part(json: Value) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(json.to_string())
}

#[tokio::test]
async fn each_algorithm_logs_a_subject_into_its_own_account_and_a_flawed_token_is_told_its_flaw() {
    let (issuer, signers) =
        (MockIssuer::start().await, [Signer::hs256(SECRET), Signer::rs256("r"), Signer::es256("e")]);
    issuer.publish(&[&signers[1], &signers[2]]);
    let world = World::start(&format!("--jwt-secret {SECRET} --jwks-url {}", issuer.url), &[]).await;
    assert!(get(world.port, "/info").await.unwrap().1.contains("AUTH_MODE_JWT"));
    let character_of =
        async |token| ready_client(world.port, Login::token(token)).await.session().character();
    let ada = character_of(signers[0].token("ada")).await;
    assert_ne!(character_of(signers[0].token("Ada")).await, ada);

    for signer in &signers {
        assert_eq!(character_of(signer.sign(&claims_but("aud", json!(["shop", "game"])))).await, ada);
        world
            .assert_refuses(
                &signer.sign(&claims_but("exp", json!(1_700_000_000))),
                ErrorCode::TokenExpired,
                "expired",
            )
            .await;
        for (name, value, cause) in [
            ("exp", Value::Null, "`exp`"),
            ("exp", json!("never"), "`exp`"),
            ("exp", json!(1_900_000_000_000u64), "milliseconds"),
            ("nbf", json!(u32::MAX), "not valid yet"),
            ("aud", json!("shop"), "`aud`"),
            ("aud", json!(7), "`aud`"),
            ("aud", Value::Null, "`aud`"),
            ("iss", json!("https://id.example.org"), "`iss`"),
            ("iss", Value::Null, "`iss`"),
            ("sub", Value::Null, "`sub`"),
            ("sub", json!(""), "`sub`"),
            ("sub", json!(7), "`sub`"),
        ] {
            world
                .assert_refuses(&signer.sign(&claims_but(name, value)), ErrorCode::InvalidToken, cause)
                .await;
        }
        let token = signer.token("bo");
        let [head, _, signature] = Vec::from_iter(token.split('.'))[..] else { unreachable!() };
        for signature in [signature, ""] {
            let forged = format!("{head}.{}.{signature}", part(claims("ada")));
            world.assert_refuses(&forged, ErrorCode::InvalidToken, "signature").await;
        }
    }
    for (token, cause) in [
        (format!("{}.{}.", part(json!({ "alg": "none" })), part(claims("ada"))), "not a signed JWT"),
        (Signer::hs256(&SECRET.to_uppercase()).token("ada"), "signature"),
        (Signer::es256("e").token("ada"), "signature"),
        (Signer::es256("r").token("ada"), "signature"),
        ("a guest's token".into(), "not a signed JWT"),
        (String::new(), "takes no guests"),
    ] {
        world.assert_refuses(&token, ErrorCode::InvalidToken, cause).await;
    }
}

#[tokio::test]
async fn keys_from_a_file_work_and_a_public_key_is_never_taken_for_a_secret() {
    let (folder, signers) = (TempDir::new().unwrap(), [Signer::rs256("r"), Signer::es256("e")]);
    let file = folder.path().join("clés.pem");
    fs::write(&file, format!("\u{feff}{}{}", signers[0].public_pem, signers[1].public_pem)).unwrap();
    let world = World::start(&format!("--jwt-keys {}", file.display()), &[]).await;
    for signer in signers {
        world.log_in(&signer.token("ada")).await.unwrap();
        let mut swapped = Signer::hs256(&signer.public_pem);
        swapped.header.kid = signer.header.kid;
        world.assert_refuses(&swapped.token("ada"), ErrorCode::InvalidToken, "signed with HS256").await;
    }
}

#[tokio::test]
async fn a_rotation_is_followed_but_unknown_keys_cannot_make_the_gateway_hammer_the_issuer() {
    let (issuer, [old, new, unknown]) =
        (MockIssuer::start().await, ["old", "new", "unknown"].map(Signer::es256));
    issuer.publish(&[&old]);
    let (since, world) = (Instant::now(), World::start(&format!("--jwks-url {}", issuer.url), &[]).await);
    world.log_in(&old.token("ada")).await.unwrap();
    let token = unknown.token("eve");
    join_all((0..50).map(|_| world.assert_refuses(&token, ErrorCode::InvalidToken, "signature"))).await;

    issuer.publish(&[&new]);
    let try_the_new_key =
        async || world.log_in(&new.token("ada")).await.map_err(|it| assert!(it.retryable)).ok();
    eventually("the new key", try_the_new_key).await;
    world.assert_refuses(&old.token("ada"), ErrorCode::InvalidToken, "signature").await;
    assert!(u64::from(issuer.requests()) <= 1 + since.elapsed().as_secs() / 5, "{}", issuer.requests());
}

#[tokio::test]
async fn a_weak_key_is_logged_and_refused_and_a_new_key_under_an_old_id_is_fetched() {
    let (issuer, weak, [old, new]) =
        (MockIssuer::start().await, Signer::rsa("weak", 1024), ["same"; 2].map(Signer::es256));
    issuer.publish(&[&weak, &old]);
    let world = World::start(&format!("--jwks-url {}", issuer.url), &[]).await;
    world.log_in(&old.token("ada")).await.unwrap();
    world.assert_refuses(&weak.token("ada"), ErrorCode::InvalidToken, "signature").await;
    assert!(world.dev.output().contains("1024 bits"), "{}", world.dev.output());
    issuer.publish(&[&new]);
    eventually("the new key", async || world.log_in(&new.token("ada")).await.ok()).await;
}

#[tokio::test]
async fn a_world_takes_another_issuer_only_when_told_whether_its_subjects_are_the_same() {
    let (port, data, signer) = (free_ports(2), TempDir::new().unwrap(), Signer::hs256(SECRET));
    let flags =
        |issuer| format!("--auth jwt --jwt-issuer {issuer} --jwt-audience game --jwt-secret {SECRET}");
    let ada_of = async |issuer, how: &str| {
        let dev = Running::dev(port, data.path(), &format!("{} {how}", flags(issuer))).await;
        let token = signer.sign(&claims_but("iss", json!(issuer)));
        let character = ready_client(port, Login::token(token)).await.session().character();
        dev.end_with_signal("TERM").await;
        character
    };
    let first = ada_of("first", "").await;
    let untold = format!("dev --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0 {} --data", flags("second"));
    assert!(refusal(marchland(&untold).arg(data.path())).await.contains("--jwt-replaces"));
    assert_ne!(ada_of("second", "--jwt-separate-accounts").await, first);
    assert_eq!(ada_of("third", "--jwt-replaces first").await, first);
    assert_eq!(ada_of("third", "").await, first);
}

#[tokio::test]
async fn while_the_issuer_is_down_known_keys_work_and_others_are_told_to_retry() {
    let (issuer, [known, other]) = (MockIssuer::start().await, ["known", "other"].map(Signer::es256));
    let world = World::start(&format!("--jwks-url {}?key=hunter2", issuer.url), &[]).await;
    world.assert_refuses(&known.token("ada"), ErrorCode::Unavailable, "issuer's keys").await;
    issuer.publish(&[&known]);
    eventually("the keys", async || world.log_in(&known.token("ada")).await.ok()).await;

    issuer.go_down();
    let is_unavailable = |refusal: &Error| refusal.code() == ErrorCode::Unavailable;
    let refusal =
        eventually("a refresh", async || world.log_in(&other.token("bo")).await.err().filter(is_unavailable));
    assert!(refusal.await.retryable);
    world.log_in(&known.token("bo")).await.unwrap();
    let log = world.dev.output();
    assert!(log.contains("503") && !log.contains("hunter2"), "{log}");
}

#[tokio::test]
async fn a_gateway_is_ready_only_once_it_has_the_issuers_keys() {
    let issuer = MockIssuer::start().await;
    let (nats, redis) = (Server::nats(free_ports(1)).await, Server::redis(free_ports(1)).await);
    let flags = format!("{JWT_FLAGS} --jwks-url {} --nats {} --redis {}", issuer.url, nats.url, redis.url);
    let gateway = Service::start(|port| format!("gateway --listen 127.0.0.1:{port} {flags}"));
    gateway.until_unready("the issuer's keys").await;
    issuer.publish(&[&Signer::es256("first")]);
    gateway.until_ready().await;
}

#[tokio::test]
async fn no_token_reaches_a_log_or_a_trace_or_is_taken_from_a_url() {
    let collector = Collector::start(None).await;
    let variables = [
        ("MARCHLAND_LOG", "trace"),
        ("MARCHLAND_JWT_SECRET", SECRET),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.endpoint),
        ("OTEL_TRACES_SAMPLER", "always_on"),
        ("OTEL_BSP_SCHEDULE_DELAY", "100"),
    ];
    let (world, signer) = (World::start("", &variables).await, Signer::hs256(SECRET));
    let (url, good, bad) =
        (url(world.port), signer.token("ada"), signer.sign(&claims_but("aud", json!("shop"))));
    assert_eq!(Socket::open(&format!("{url}?access_token={good}"), &[]).await.err(), Some(400));
    create_character(&url, &good, "Ada", "").await.unwrap();
    list_characters(&url, &bad).await.unwrap_err();
    world.log_in(&bad).await.unwrap_err();
    let mut socket = Socket::open(&url, &[("Sec-WebSocket-Protocol", SUBPROTOCOL_JSON)]).await.unwrap();
    socket.0.send(text(json!({ "hello": { "token": good } }))).await.unwrap();
    let resume_token = socket.find("/welcome/resumeToken").await;
    let mut socket = Socket::open(&url, &[]).await.unwrap();
    socket
        .0
        .send(binary(serde_json::from_value(json!({ "hello": { "resumeToken": resume_token } })).unwrap()))
        .await
        .unwrap();
    socket.find("/welcome").await;

    collector.until("the logins", |spans| (spans.named("admit").count() == 3).then_some(())).await;
    let told = format!("{:?}{}", Vec::from_iter(collector.spans().all()), world.dev.output());
    for token in [&good, &bad, resume_token.as_str().unwrap(), SECRET] {
        let end = &token[token.len() - 16..];
        assert!(!told.contains(end) && !told.contains(&hex::encode(end)), "{token} is told");
    }
}

#[tokio::test]
async fn a_gateway_does_not_start_with_its_door_in_doubt() {
    let undecided = run_to_end(&mut marchland("gateway")).await;
    assert!(!undecided.status.success() && String::from_utf8(undecided.stderr).unwrap().contains("--auth"));

    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("private.pem"), rcgen::KeyPair::generate().unwrap().serialize_pem())
        .unwrap();
    fs::write(folder.path().join("empty.json"), r#"{ "keys": [] }"#).unwrap();
    for (args, cause) in [
        ("--auth jwt".into(), "needs --jwt-issuer, and --jwt-audience, and --jwt-secret"),
        (format!("--auth guest --jwt-secret {SECRET}"), "did you mean --auth jwt?"),
        (format!("{JWT_FLAGS},envName:production --jwt-secret {SECRET}"), "give `envId:` alone"),
        (format!("{JWT_FLAGS} --jwt-secret short"), "--jwt-secret: it has 5 bytes"),
        (format!("{JWT_FLAGS} --jwt-keys absent.pem"), "--jwt-keys: absent.pem: it cannot be read"),
        (format!("{JWT_FLAGS} --jwt-keys private.pem"), "only the public one"),
        (format!("{JWT_FLAGS} --jwt-keys empty.json"), "no key for RS256 or ES256"),
        (format!("{JWT_FLAGS} --jwks-url id.example.com"), "--jwks-url: it is not a URL"),
    ] {
        let said = refusal(marchland(&format!("gateway {args}")).current_dir(&folder)).await;
        assert!(said.contains(cause) && !said.contains(SECRET), "{args}: {said}");
    }
}

#[tokio::test]
async fn a_guest_attaches_an_identity_and_its_erasure_leaves_no_subject() {
    const SUBJECT: &str = "user-17c9e4";
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let (flags, admin) =
        (JWT_FLAGS.replace("--auth jwt", "--auth both"), [("MARCHLAND_ADMIN_TOKEN", SECRET)]);
    let _dev = Running::dev_with(port, data.path(), &format!("{flags} --jwt-secret {SECRET}"), &admin).await;
    let (jwt, mut guest) =
        (Signer::hs256(SECRET).token(SUBJECT), ready_client(port, Login::guest("Zephyrine")).await);
    let (character, token) = (guest.session().character(), guest.session().welcome().token.clone());
    assert!(
        attach_identity(&url(port), &token, &Signer::hs256(&SECRET.to_uppercase()).token(SUBJECT))
            .await
            .is_err()
    );
    super::take_a_step(&mut guest).await;

    assert_eq!(attach_identity(&url(port), &token, &jwt).await.unwrap().characters.len(), 1);
    assert!(list_characters(&url(port), &token).await.is_err());
    assert_eq!(ready_client(port, Login::token(&jwt)).await.session().character(), character);

    let run = async |args: &str| {
        let output = run_to_end(marchland(&admin_args(port, args)).envs(admin)).await;
        assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(run("export-account Zephyrine").await.contains(SUBJECT));
    assert!(refusal(marchland(&admin_args(port, "erase Zephyrine")).envs(admin)).await.contains("--yes"));
    let erased: Value = serde_json::from_str(&run("--json erase Zephyrine --yes").await).unwrap();
    assert_eq!((&erased["finished"], &erased["mentions"]), (&json!(true), &json!([])));
    let backup = data.path().join("world.backup");
    run(&format!("export {}", backup.display())).await;
    let backup = String::from_utf8_lossy(&fs::read(backup).unwrap()).to_lowercase();
    assert!(!backup.contains(SUBJECT) && !backup.contains("zephyrine"));
    run("audit").await;
}
