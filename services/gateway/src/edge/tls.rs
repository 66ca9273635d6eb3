//! TLS, with a certificate that can be renewed in place.

use std::{
    error::Error,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use parking_lot::RwLock;
use rustls::{
    ServerConfig,
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio::time::sleep;
use tokio_rustls::{Accept, TlsAcceptor};

use super::socket::Socket;

const RENEWAL_CHECK: Duration = Duration::from_secs(2);

type Failure = Box<dyn Error + Send + Sync>;

pub struct Tls(Arc<RwLock<TlsAcceptor>>);

impl Tls {
    /// Starts a task that follows both files.
    pub fn start(certificate: PathBuf, key: PathBuf) -> Result<Self, Failure> {
        let mut in_use = chain_in(&certificate)?;
        let current = Arc::new(RwLock::new(acceptor(in_use.clone(), &key)?));
        let (renewed, mut was_well) = (Arc::clone(&current), true);
        tokio::spawn(async move {
            loop {
                sleep(RENEWAL_CHECK).await;
                let outcome = chain_in(&certificate).and_then(|chain| {
                    if chain != in_use {
                        *renewed.write() = acceptor(chain.clone(), &key)?;
                        in_use = chain;
                        tracing::info!("serving a new certificate");
                    }
                    Ok(())
                });
                if let (true, Err(cause)) = (std::mem::replace(&mut was_well, outcome.is_ok()), outcome) {
                    tracing::warn!(%cause, "the certificate cannot be renewed, so the last one stays in use");
                }
            }
        });
        Ok(Self(current))
    }

    pub(super) fn accept(&self, socket: Socket) -> Accept<Socket> {
        self.0.read().accept(socket)
    }
}

fn chain_in(certificate: &Path) -> Result<Vec<CertificateDer<'static>>, Failure> {
    Ok(CertificateDer::pem_file_iter(certificate)?.collect::<Result<_, _>>()?)
}

fn acceptor(chain: Vec<CertificateDer<'static>>, key: &Path) -> Result<TlsAcceptor, Failure> {
    let key = PrivateKeyDer::from_pem_file(key)?;
    let provider = CryptoProvider::get_default().ok_or("the process has no cryptography installed")?;
    let mut config = ServerConfig::builder_with_provider(Arc::clone(provider))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)?;
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(Arc::new(config).into())
}
