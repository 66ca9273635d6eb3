//! OTLP over gRPC or HTTP. The library reads the endpoint, headers and compression; TLS is left to us.

use std::{error::Error as StdError, fs, time::Duration};

use opentelemetry_otlp::{Protocol, SpanExporter, WithExportConfig, WithHttpConfig, WithTonicConfig};
use tonic::transport::{Certificate, ClientTlsConfig, Identity, Uri};

use super::{choice, number, variable};
use crate::Error;

const DEFAULT_TIMEOUT_MILLIS: u32 = 10_000;
const NOT_A_URL: &str = "it is not a URL like http://HOST:4318";

type Failure = Box<dyn StdError + Send + Sync>;

/// A variable's name and value.
pub type Setting = (String, String);

/// `OTEL_EXPORTER_OTLP_TRACES_<suffix>`, or else the one for all signals.
pub fn setting(suffix: &str) -> Option<Setting> {
    let names = ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{suffix}"));
    names.into_iter().find_map(|name| variable(&name).map(|value| (name, value)))
}

pub fn exporter((name, endpoint): Setting) -> Result<SpanExporter, Error> {
    let choose = |suffix, known| setting(suffix).map(|(name, _)| choice(&name, known)).transpose();
    choose("COMPRESSION", &["none", "gzip"])?;
    let protocol = choose("PROTOCOL", &["http/protobuf", "http/json", "grpc"])?;
    let millis =
        setting("TIMEOUT").map_or(Ok(None), |(name, _)| number(&name))?.unwrap_or(DEFAULT_TIMEOUT_MILLIS);
    let (tls, timeout) = (Tls::from_environment()?, Duration::from_millis(millis.into()));
    let (is_plain, is_secure) = (endpoint.starts_with("http://"), endpoint.starts_with("https://"));
    let exporter = match protocol {
        // Here, because the library's error would show a password that is in it.
        _ if endpoint.parse::<Uri>().is_err() => Err(NOT_A_URL.into()),
        Some("grpc") => over_grpc(Some(tls).filter(|_| !is_plain)),
        _ if !is_plain && !is_secure => Err(NOT_A_URL.into()),
        Some("http/json") => over_http(Protocol::HttpJson, timeout, tls, is_plain),
        // The standard's default, which is not the library's.
        _ => over_http(Protocol::HttpBinary, timeout, tls, is_plain),
    };
    exporter.map_err(|cause| Error::Setting(name, cause.to_string()))
}

/// In PEM.
struct Tls {
    /// Instead of the system's.
    roots: Option<Vec<u8>>,
    certificate_and_key: Option<(Vec<u8>, Vec<u8>)>,
}

impl Tls {
    fn from_environment() -> Result<Self, Error> {
        let read = |suffix| setting(suffix).map(read_pem).transpose();
        let (certificate, key) = (read("CLIENT_CERTIFICATE")?, read("CLIENT_KEY")?);
        if certificate.is_some() != key.is_some() {
            let both = "give it and OTEL_EXPORTER_OTLP_CLIENT_KEY, or neither";
            return Err(Error::Setting("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE".into(), both.into()));
        }
        Ok(Self { roots: read("CERTIFICATE")?, certificate_and_key: certificate.zip(key) })
    }
}

fn read_pem((name, path): Setting) -> Result<Vec<u8>, Error> {
    match fs::read(&path) {
        Ok(pem) if String::from_utf8_lossy(&pem).contains("-----BEGIN ") => Ok(pem),
        Ok(_) => Err(Error::Setting(name, format!("{path} is not in PEM"))),
        Err(cause) => Err(Error::Setting(name, format!("cannot read {path}: {cause}"))),
    }
}

fn over_grpc(tls: Option<Tls>) -> Result<SpanExporter, Failure> {
    let builder = SpanExporter::builder().with_tonic();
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
        .with_http_client(client.build()?)
        .build()?)
}
