//! OTLP over gRPC or HTTP. The library reads the endpoint, headers and compression; TLS is left to us.

use std::{error::Error as StdError, fs, time::Duration};

use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig, WithTonicConfig};
use tonic::transport::{Certificate, ClientTlsConfig, Identity, Uri};

use super::variables::{Variables, exporter_variable, variable};

const DEFAULT_TIMEOUT_MILLIS: u32 = 10_000;
const NOT_A_URL: &str = "it is not a URL like http://HOST:4318";

type Failure = Box<dyn StdError + Send + Sync>;

/// An error begins with the variable that is at fault.
pub fn exporter(variables: &mut Variables, endpoint: &str) -> Result<SpanExporter, String> {
    // Only to complain of it.
    variables.choice(&exporter_variable("COMPRESSION"), &["none", "gzip"]);
    let protocol = variables.choice(&exporter_variable("PROTOCOL"), &["http/protobuf", "http/json", "grpc"]);
    let millis = variables.parse(&exporter_variable("TIMEOUT"), "a whole number", |text| text.parse().ok());
    // 0 is no limit.
    let millis = Some(millis.unwrap_or(DEFAULT_TIMEOUT_MILLIS)).filter(|&it| it > 0).unwrap_or(u32::MAX);
    let (tls, timeout) = (Tls::from_environment()?, Duration::from_millis(millis.into()));
    let (is_plain, is_secure) = (endpoint.starts_with("http://"), endpoint.starts_with("https://"));
    let exporter = match protocol {
        // Here, because the library's error would show a password that is in it.
        _ if endpoint.parse::<Uri>().is_err() => Err(NOT_A_URL.into()),
        "grpc" => over_grpc(timeout, Some(tls).filter(|_| !is_plain)),
        _ if !is_plain && !is_secure => Err(NOT_A_URL.into()),
        "http/json" => over_http(Protocol::HttpJson, timeout, tls, is_plain),
        // The standard's default, which is not the library's.
        _ => over_http(Protocol::HttpBinary, timeout, tls, is_plain),
    };
    exporter.map_err(|cause| format!("{}: {cause}", exporter_variable("ENDPOINT")))
}

/// In PEM.
struct Tls {
    /// Instead of the system's.
    roots: Option<Vec<u8>>,
    certificate_and_key: Option<(Vec<u8>, Vec<u8>)>,
}

impl Tls {
    fn from_environment() -> Result<Self, String> {
        let read = |suffix| read_pem(&exporter_variable(suffix));
        let (certificate, key) = (read("CLIENT_CERTIFICATE")?, read("CLIENT_KEY")?);
        if certificate.is_some() != key.is_some() {
            let both = "give it and OTEL_EXPORTER_OTLP_CLIENT_KEY, or neither";
            return Err(format!("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE: {both}"));
        }
        Ok(Self { roots: read("CERTIFICATE")?, certificate_and_key: certificate.zip(key) })
    }
}

fn read_pem(name: &str) -> Result<Option<Vec<u8>>, String> {
    let Some(path) = variable(name) else { return Ok(None) };
    match fs::read(&path) {
        Ok(pem) if String::from_utf8_lossy(&pem).contains("-----BEGIN ") => Ok(Some(pem)),
        Ok(_) => Err(format!("{name}: {path} is not in PEM")),
        Err(cause) => Err(format!("{name}: cannot read {path}: {cause}")),
    }
}

fn over_grpc(timeout: Duration, tls: Option<Tls>) -> Result<SpanExporter, Failure> {
    let builder = SpanExporter::builder().with_tonic().with_timeout(timeout);
    let Some(tls) = tls else { return Ok(builder.build()?) };
    let mut config = match tls.roots {
        Some(roots) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(roots)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    if let Some((certificate, key)) = tls.certificate_and_key {
        config = config.identity(Identity::from_pem(certificate, key));
    }
    Ok(builder.with_tls_config(config).build()?)
}

fn over_http(
    protocol: Protocol,
    timeout: Duration,
    tls: Tls,
    is_plain: bool,
) -> Result<SpanExporter, Failure> {
    let mut client = reqwest::blocking::Client::builder().timeout(timeout);
    // Plain HTTP must work on a system that has no roots.
    if is_plain || tls.roots.is_some() {
        client =
            client.tls_certs_only(reqwest::Certificate::from_pem_bundle(&tls.roots.unwrap_or_default())?);
    }
    if let Some((certificate, key)) = tls.certificate_and_key {
        client = client.identity(reqwest::Identity::from_pem(&[certificate, key].join(&b'\n'))?);
    }
    Ok(SpanExporter::builder()
        .with_http()
        .with_protocol(protocol)
        .with_timeout(timeout)
        .with_http_client(client.build()?)
        .build()?)
}
