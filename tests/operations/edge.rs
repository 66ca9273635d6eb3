//! The gateway's port: TLS, origins, proxies, and sockets that never become players.

use std::{fs, time::Duration};

use futures_util::SinkExt;
use marchland_client::Login;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::sleep,
};
use tokio_tungstenite::{Connector, connect_async_tls_with_config};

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

/// The status with which a request for a WebSocket is answered, once `edit` has been made to it.
async fn handshake(port: u16, (from, to): (&str, &str)) -> u16 {
    let request = "GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
        Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    let (mut socket, mut start) = (TcpStream::connect(("127.0.0.1", port)).await.unwrap(), [0; 12]);
    socket.write_all(request.replace(from, to).as_bytes()).await.unwrap();
    socket.read_exact(&mut start).await.unwrap();
    str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

#[tokio::test]
async fn another_sites_name_for_loopback_does_not_make_its_page_the_gateways_own() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    for (host, status) in
        [("rebound.example", 403), ("localhost.example", 403), ("localhost", 101), ("[::1]", 101)]
    {
        let headers = format!("Host: {host}:{port}\r\nOrigin: http://{host}:{port}");
        assert_eq!(handshake(port, ("Host: localhost", &headers)).await, status, "{host}");
    }
}

#[tokio::test]
async fn a_handshake_is_taken_just_if_rfc_6455_allows_it() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    assert_eq!(
        handshake(port, ("Upgrade: websocket", "Upgrade: websocket\r\nOrigin: ws://game.example:7800")).await,
        101
    );
    for edit in [
        ("GET", "HEAD"),
        ("HTTP/1.1", "HTTP/1.0"),
        ("Host: localhost\r\n", ""),
        ("AAAAAAAAAAAAAAAAAAAAAA==", "x"),
    ] {
        assert_eq!(handshake(port, edit).await, 400, "{edit:?}");
    }
}

#[tokio::test]
async fn tls_ends_with_close_notify() {
    let (port, data, files) = (free_ports(2), TempDir::new().unwrap(), Certificates::new());
    let (certificate, key) = (files.path("server.pem"), files.path("server.key"));
    let flags = format!(
        "--listen 127.0.0.1:{port} --admin-listen 127.0.0.1:0 --tls-cert {certificate} --tls-key {key}"
    );
    let _dev =
        Running::spawn(marchland(&format!("dev {flags} --data")).arg(data.path())).saying("wss://").await;

    let mut roots = rustls::RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(files.path("ca.pem")).unwrap()).unwrap();
    #[expect(deprecated, reason = "it is the provider that the product uses")]
    let config = rustls::ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let (url, connector) = (format!("wss://127.0.0.1:{port}/ws"), Connector::Rustls(config.into()));
    let (mut socket, _) = connect_async_tls_with_config(url, None, false, Some(connector)).await.unwrap();
    socket.close(None).await.unwrap();
    // Without it, rustls reports the end as an error.
    patiently("the end", socket.get_mut().read_to_end(&mut Vec::new())).await.unwrap();
}

#[tokio::test]
async fn a_forwarded_address_counts_if_it_comes_from_loopback_listed_or_not() {
    for proxies in ["127.0.0.0/8", "192.0.2.7"] {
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
            ("198.51.100.9, 203.0.113.1", "/goodbye/retryAfter"),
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
