//! How spans leave a process, and when they do not.

use marchland_client::Login;
use tempfile::TempDir;
use tokio::net::TcpListener;

use super::{game_folder, ready_client};
use crate::support::{
    binary::{Running, Variables, bots, marchland, metric},
    certificates::Certificates,
    collector::Collector,
    eventually,
    servers::free_ports,
};

const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const PROTOCOL: &str = "OTEL_EXPORTER_OTLP_PROTOCOL";
const ALWAYS: (&str, &str) = ("OTEL_TRACES_SAMPLER", "always_on");

/// Runs `dev` for one login, and returns what it has said.
async fn one_login(variables: Variables<'_>) -> String {
    let (port, data, game) = (free_ports(2), TempDir::new().unwrap(), game_folder("view.distance = 1"));
    let dev =
        Running::dev_with(port, data.path(), &format!("--game {}", game.path().display()), variables).await;
    ready_client(port, Login::guest("Ada")).await;
    dev.signal("INT");
    let (status, output) = dev.end().await;
    assert!(status.success(), "{output}");
    output
}

#[tokio::test]
async fn spans_go_by_grpc_or_http_over_tls_under_the_names_that_are_given() {
    let files = Certificates::new();
    let [ca, certificate, key] = ["ca.pem", "client.pem", "client.key"].map(|name| files.path(name));
    for protocol in ["grpc", "http/protobuf"] {
        let collector = Collector::start(Some(&files)).await;
        let output = one_login(&[
            (ENDPOINT, &collector.endpoint),
            (PROTOCOL, protocol),
            ALWAYS,
            ("OTEL_EXPORTER_OTLP_CERTIFICATE", &ca),
            ("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", &certificate),
            ("OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY", &key),
            ("OTEL_SERVICE_NAME", "realm"),
            ("OTEL_RESOURCE_ATTRIBUTES", "service.name=other,k8s.pod.name=dev-0,service.instance.id=7"),
        ])
        .await;
        let spans = collector.spans();
        let login = spans.named("login").next().unwrap_or_else(|| panic!("{protocol}: {output}"));
        assert_eq!(
            ["service.name", "k8s.pod.name", "service.instance.id"].map(|it| login.get(it)),
            ["realm", "dev-0", "7"]
        );
    }
}

#[tokio::test]
async fn nothing_is_sent_without_an_endpoint_or_with_traces_turned_off() {
    let collector = Collector::start(None).await;
    for off in [
        (ENDPOINT, ""),
        ("OTEL_SDK_DISABLED", "TRUE"),
        ("OTEL_TRACES_EXPORTER", "none"),
        ("OTEL_TRACES_SAMPLER", "always_off"),
        ("OTEL_TRACES_SAMPLER", "parentbased_always_off"),
    ] {
        let output = one_login(&[(ENDPOINT, &collector.endpoint), ALWAYS, off]).await;
        // Spans that went to some default address would be reported as dropped.
        assert!(collector.spans().all().count() == 0 && !output.contains("spans"), "{off:?}: {output}");
    }
}

#[tokio::test]
async fn a_collector_that_is_gone_or_hangs_is_reported_once_and_holds_up_neither_play_nor_a_stop() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    for (protocol, port) in [("http/protobuf", free_ports(1)), ("grpc", silent.local_addr().unwrap().port())]
    {
        let (endpoint, port, data) =
            (format!("http://127.0.0.1:{port}"), free_ports(2), TempDir::new().unwrap());
        let variables =
            [(ENDPOINT, &*endpoint), (PROTOCOL, protocol), ALWAYS, ("OTEL_EXPORTER_OTLP_TIMEOUT", "1000")];
        let dev = Running::dev_with(port, data.path(), "--game benches/games/crowd", &variables).await;
        bots(port, "--scenario crowd --count 4 --duration 3s").await;
        let dropped = async || metric(port + 1, "marchland_spans_dropped_total").await.unwrap();
        let at_first =
            eventually("a failure", async || Some(dropped().await).filter(|&count| count > 0.0)).await;
        eventually("another", async || (dropped().await > at_first).then_some(())).await;
        dev.signal("INT");
        let (status, output) = dev.end().await;
        assert!(status.success() && output.matches("dropping spans").count() == 1, "{output}");
    }
}

#[tokio::test]
async fn spans_that_find_the_queue_full_are_reported() {
    let collector = Collector::start(None).await;
    let output =
        one_login(&[(ENDPOINT, &collector.endpoint), ALWAYS, ("OTEL_BSP_MAX_QUEUE_SIZE", "1")]).await;
    assert!(
        output.contains("they come faster than it takes them") && collector.spans().all().count() > 0,
        "{output}"
    );
}

#[tokio::test]
async fn a_wrong_variable_is_named_and_the_service_goes_on() {
    for (name, value, cause) in [
        (ENDPOINT, "collector:4318", "not a URL"),
        (ENDPOINT, "http://ada:hunter2@127.0.0.1/a b", "not a URL"),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "10s", "not a whole number"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "0", "not a whole number above 0"),
        ("OTEL_EXPORTER_OTLP_TRACES_COMPRESSION", "zstd", "not one of none, gzip"),
        ("OTEL_EXPORTER_OTLP_CLIENT_KEY", "Cargo.toml", "not in PEM"),
        ("OTEL_SDK_DISABLED", "0", "not one of"),
        ("OTEL_TRACES_EXPORTER", "console", "not one of"),
        (PROTOCOL, "thrift", "not one of http/protobuf"),
        ("OTEL_TRACES_SAMPLER", "xray", "not one of parentbased_traceidratio"),
        ("OTEL_TRACES_SAMPLER_ARG", "5%", "from 0 to 1"),
        ("OTEL_TRACES_SAMPLER_ARG", "NaN", "from 0 to 1"),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "nowhere.pem", "cannot read nowhere.pem"),
    ] {
        let mut physics = marchland("physics --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0");
        physics.env(ENDPOINT, format!("http://127.0.0.1:{}", free_ports(1))).env(name, value);
        let log = Running::spawn(&mut physics).saying("serving health").await.output();
        assert!(
            log.contains(&format!("{name}: ")) && log.contains(cause) && !log.contains("hunter2"),
            "{log}"
        );
    }
}

#[tokio::test]
async fn a_timeout_of_0_is_none_and_resource_attributes_are_percent_decoded() {
    let collector = Collector::start(None).await;
    let attributes = ("OTEL_RESOURCE_ATTRIBUTES", "service.name=a%20b%2Cc");
    one_login(&[(ENDPOINT, &collector.endpoint), ALWAYS, ("OTEL_EXPORTER_OTLP_TIMEOUT", "0"), attributes])
        .await;
    collector
        .until("the login", |spans| {
            spans.named("login").next().map(|it| assert_eq!(it.get("service.name"), "a b,c"))
        })
        .await;
}
