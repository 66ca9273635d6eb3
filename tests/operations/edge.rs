//! The gateway's port: TLS, origins, proxies, and sockets that never become players.

use std::{fs, time::Duration};

use futures_util::SinkExt;
use marchland_client::Login;
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::sleep,
};

use super::ready_client;
use crate::support::{
    binary::{Running, marchland, refusal, request, run_to_end, url},
    certificates::Certificates,
    eventually, patiently,
    servers::free_ports,
    socket::{Socket, binary},
};

#[tokio::test]
async fn bots_play_over_tls_and_a_renewed_certificate_is_served_with_no_restart() {
    let (port, data, [first, second]) =
        (free_ports(2), TempDir::new().unwrap(), [(); 2].map(|()| Certificates::new()));
    let tls = |key| format!("--tls-cert {} --tls-key {}", first.path("server.pem"), first.path(key));
    assert!(
        refusal(&mut marchland(&format!("gateway --auth guest {}", tls("client.key"))))
            .await
            .contains("do not go together")
    );
    let addresses = format!("--listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{}", port + 1);
    let mut dev = marchland(&format!("dev {addresses} {}", tls("server.key")));
    let url = format!("wss://127.0.0.1:{port}/ws");
    let _dev = Running::spawn(dev.arg("--data").arg(data.path())).saying(&url).await;
    let plays_trusting = async |authority: &Certificates| {
        let mut bots = marchland(&format!("bots --url {url} --count 1 --duration 1s"));
        run_to_end(bots.env("SSL_CERT_FILE", authority.path("ca.pem")).env_remove("SSL_CERT_DIR"))
            .await
            .status
            .success()
    };
    assert!(plays_trusting(&first).await && !plays_trusting(&second).await);
    assert_eq!(request(port, "GET /info HTTP/1.0", &[]).await, None);

    for name in ["server.pem", "server.key"] {
        fs::write(first.path(name), second.read(name)).unwrap();
    }
    eventually("the new certificate", async || plays_trusting(&second).await.then_some(())).await;
}

#[tokio::test]
async fn only_the_gateways_own_page_and_allowed_origins_may_connect() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "--allowed-origins https://*.example.com").await;
    for (origin, refusal) in [
        (&*format!("http://127.0.0.1:{port}"), None),
        ("https://play.example.com", None),
        ("https://example.com.example.org", Some(403)),
        ("http://localhost.example.org", Some(403)),
        ("null", Some(403)),
    ] {
        assert_eq!(Socket::open(&url(port), &[("Origin", origin)]).await.err(), refusal, "{origin}");
        let (_, info) =
            request(port, &format!("GET /info HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\nOrigin: {origin}"), &[])
                .await
                .unwrap();
        assert_eq!(info.contains(r#""originRefused":true"#), refusal.is_some(), "{info}");
    }
}

#[tokio::test]
async fn a_forwarded_address_counts_only_if_it_comes_from_a_trusted_proxy() {
    for (proxies, second_answer) in [("127.0.0.0/8", "/goodbye/retryAfter"), ("192.0.2.7", "/welcome")] {
        let (port, data) = (free_ports(2), TempDir::new().unwrap());
        let _dev = Running::dev(
            port,
            data.path(),
            &format!("--max-connections-per-address 1 --trusted-proxies {proxies}"),
        )
        .await;
        let mut sockets = Vec::new();
        for (forwarded, answer) in [
            ("203.0.113.1", "/welcome"),
            ("198.51.100.9, 203.0.113.1", second_answer),
            ("203.0.113.2", "/welcome"),
        ] {
            let mut socket = Socket::open(&url(port), &[("X-Forwarded-For", forwarded)]).await.unwrap();
            socket.0.send(binary(Login::guest("").message())).await.unwrap();
            socket.find(answer).await;
            sockets.push(socket);
        }
    }
}

#[tokio::test]
async fn a_socket_that_trickles_or_says_nothing_is_closed() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "--login-timeout 3s").await;
    let until_closed = async |start: &[u8], drip: &[u8]| {
        let (mut reader, mut writer) = TcpStream::connect(("127.0.0.1", port)).await.unwrap().into_split();
        let _ = writer.write_all(start).await;
        let trickle = async {
            loop {
                sleep(Duration::from_millis(100)).await;
                let _ = writer.write_all(drip).await;
            }
        };
        let mut answer = Vec::new();
        tokio::select! {
            _ = patiently("the close", reader.read_to_end(&mut answer)) => {}
            () = trickle => {}
        }
    };
    let no_hello = async { Socket::open(&url(port), &[]).await.unwrap().find("/goodbye/code").await };
    let (code, ..) = tokio::join!(
        no_hello,
        until_closed(b"", b""),
        until_closed(b"GET /ws HTTP/1.1\r\nCookie: ", b"x"),
        until_closed(&[0xff; 100], b""),
    );
    assert_eq!(code, "ERROR_CODE_STALE");
    ready_client(port, Login::guest("Ada")).await;
}

#[tokio::test]
async fn a_request_may_have_a_whole_sites_cookies_but_no_more() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    let status_with = async |bytes| {
        let head = format!("GET / HTTP/1.0\r\nCookie: {}", "x".repeat(bytes));
        request(port, &head, &[]).await.map(|(status, _)| status)
    };
    assert_eq!(status_with(20_000).await, Some(200));
    // A socket that is closed with bytes unread may be reset before its answer arrives.
    assert!(matches!(status_with(100_000).await, Some(431) | None));
}
