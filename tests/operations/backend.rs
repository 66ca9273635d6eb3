//! Posts over HTTP.

use std::fs;

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use jsonwebtoken::{Algorithm, EncodingKey, crypto::sign, get_current_timestamp};
use marchland_client::Login;
use tempfile::TempDir;
use tokio::{net::TcpListener, sync::mpsc};

use crate::support::{
    backend::SECRET,
    binary::{Running, marchland, ready_client, run_to_end},
    patiently,
    servers::free_ports,
};

#[tokio::test]
async fn a_post_is_signed_and_tried_again_after_a_crash() {
    let (listener, (arrivals, mut arrived)) =
        (TcpListener::bind("127.0.0.1:0").await.unwrap(), mpsc::unbounded_channel());
    let (game, data, port) = (TempDir::new().unwrap(), TempDir::new().unwrap(), free_ports(2));
    let args = format!(
        "--game {} --backend-url http://{}/hook",
        game.path().display(),
        listener.local_addr().unwrap()
    );
    let fail = async move |headers: HeaderMap, body: String| {
        _ = arrivals.send((headers, body));
        StatusCode::BAD_GATEWAY
    };
    tokio::spawn(axum::serve(listener, Router::new().route("/hook", post(fail))).into_future());
    fs::write(game.path().join("game.toml"), "zones.overworld = {}").unwrap();
    fs::create_dir(game.path().join("scripts")).unwrap();
    let script = "Player.onJoined(function(player) Backend.post('player.joined', { name = player.character.name }) end)";
    fs::write(game.path().join("scripts/main.luau"), script).unwrap();
    let weak = run_to_end(&mut marchland(&format!("dev {args} --backend-secret whsec_short"))).await;
    assert!(String::from_utf8_lossy(&weak.stderr).contains("at least 24 random bytes"));

    let variables = [("MARCHLAND_BACKEND_SECRET", SECRET)];
    let dev = Running::dev_with(port, data.path(), &args, &variables).await;
    let _client = ready_client(port, Login::guest("Ada")).await;
    let (first, _) = patiently("a post", arrived.recv()).await.unwrap();
    dev.end_with_signal("KILL").await;
    while arrived.try_recv().is_ok() {}
    let _dev = Running::dev_with(port, data.path(), &args, &variables).await;
    let (headers, body) = patiently("another try", arrived.recv()).await.unwrap();

    let [id, timestamp, signature] =
        ["id", "timestamp", "signature"].map(|it| headers[format!("webhook-{it}")].to_str().unwrap());
    let key = EncodingKey::from_secret(&BASE64_STANDARD.decode(&SECRET[6..]).unwrap()).unwrap();
    let mac = sign(format!("{id}.{timestamp}.{body}").as_bytes(), &key, Algorithm::HS256).unwrap();
    assert_eq!(signature, format!("v1,{}=", mac.replace('-', "+").replace('_', "/")));
    assert!(first["webhook-id"] == id && get_current_timestamp().abs_diff(timestamp.parse().unwrap()) < 300);
    let body: serde_json::Value = serde_json::from_str(&body).unwrap();
    assert_eq!((body["type"].as_str(), body["data"]["name"].as_str()), (Some("player.joined"), Some("Ada")));
}
