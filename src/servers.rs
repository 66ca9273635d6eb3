//! Turns flags into connections to NATS and Redis. Files are tried at once, so that a wrong one is named at the start.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use marchland_bus::{NatsAccess, NatsBus};
use marchland_store::{RedisAccess, RedisStore};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};

use crate::cli::ClusterArgs;

pub fn nats(args: &ClusterArgs) -> Result<NatsBus> {
    let creds = args
        .nats_creds
        .as_ref()
        .map(|path| fs::read_to_string(path).with_context(|| unreadable("--nats-creds", path)));
    let access = NatsAccess {
        user_and_password: args.nats_user.clone().zip(args.nats_password.clone()),
        token: args.nats_token.clone(),
        creds: creds.transpose()?,
        roots: certificate("--nats-ca", &args.nats_ca)?,
        certificate_and_key: certificate("--nats-cert", &args.nats_cert)?
            .zip(key("--nats-key", &args.nats_key)?),
    };
    Ok(NatsBus::new(&args.nats, access)?)
}

pub fn redis(args: &ClusterArgs) -> Result<RedisStore> {
    let access = RedisAccess {
        user: args.redis_user.clone(),
        password: args.redis_password.clone(),
        sentinel_password: args.redis_sentinel_password.clone(),
        roots: certificate("--redis-ca", &args.redis_ca)?,
        certificate_and_key: certificate("--redis-cert", &args.redis_cert)?
            .zip(key("--redis-key", &args.redis_key)?),
    };
    let store = RedisStore::new(&args.redis, args.world).and_then(|store| store.with_access(access));
    Ok(store.context("--redis")?.accepting_data_loss(args.accept_data_loss))
}

pub fn certificate(flag: &str, path: &Option<PathBuf>) -> Result<Option<PathBuf>> {
    holding::<CertificateDer>("certificate", flag, path)
}

pub fn key(flag: &str, path: &Option<PathBuf>) -> Result<Option<PathBuf>> {
    holding::<PrivateKeyDer>("private key", flag, path)
}

fn holding<T: PemObject>(what: &str, flag: &str, path: &Option<PathBuf>) -> Result<Option<PathBuf>> {
    let Some(path) = path else { return Ok(None) };
    let pem = fs::read(path).with_context(|| unreadable(flag, path))?;
    T::from_pem_slice(&pem).map_err(|_| anyhow!("{flag}: {} holds no {what} in PEM", path.display()))?;
    Ok(Some(path.clone()))
}

fn unreadable(flag: &str, path: &Path) -> String {
    format!("{flag}: cannot read {}", path.display())
}
