//! What a browser gets from the clients' port.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{
    binary::{Running, get, request},
    servers::free_ports,
};

#[tokio::test]
async fn the_printed_address_serves_the_page_and_its_sdk_and_nothing_else() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await.saying(&format!("http://127.0.0.1:{port}/\n")).await;

    let page = include_str!("../../web/page/index.html");
    assert_eq!(get(port, "/?name=Ada").await, Some((200, page.into())));
    assert_eq!(get(port, "/sdk/src/index.js").await.unwrap().0, 200);
    assert_eq!(request(port, "GET / HTTP/1.0\r\nIf-None-Match: \"old\"", &[]).await.unwrap().0, 200);
    for path in ["/sdk/package.json", "/page/../../../eslint.config.js", "/page/missing.js", "/page/"] {
        assert_eq!(get(port, path).await.unwrap().0, 404, "{path}");
    }

    let info: Value = serde_json::from_str(&get(port, "/info").await.unwrap().1).unwrap();
    assert_eq!(info["subprotocols"], json!(["marchland.v1", "marchland.v1.json"]));
    assert_eq!((&info["ready"], &info["classes"][0]["id"]), (&json!(true), &json!("Knight")));
}
