//! `dev` on a disk that fills up. A limit on the size of its files stands in for that.

use marchland_client::Login;
use marchland_protocol::{MoveItems, command::Action};
use rlimit::{INFINITY, Resource, prlimit};
use tempfile::TempDir;
use tokio::process::Command;

use super::{play_until, ready_client};
use crate::support::{
    binary::{BINARY, Running, url},
    servers::free_ports,
    services::{until_ready, until_unready},
};

#[tokio::test]
async fn dev_is_unready_while_its_disk_is_full_and_saves_again_afterwards() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let script = format!(
        "trap '' XFSZ; exec \"$0\" dev --listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{} --data \"$1\"",
        port + 1
    );
    let dev = Running::spawn(Command::new("sh").args(["-c", &script, BINARY]).arg(data.path()))
        .saying(&url(port))
        .await;
    let limit_files_to =
        |bytes| prlimit(dev.id() as i32, Resource::FSIZE, Some((bytes, INFINITY)), None).unwrap();
    let mut client = ready_client(port, Login::guest("Ada")).await;
    let token = client.session().welcome().token.clone();

    // Room for its log, but not for its world.
    limit_files_to(16 << 10);
    until_unready(port + 1, "too large").await;
    limit_files_to(INFINITY);
    until_ready(port + 1).await;

    play_until(&mut client, |session| !session.own().saving_paused).await;
    let mut client = ready_client(port, Login::token(&token)).await;
    client.session_mut().command(Action::MoveItems(MoveItems { from: 0, to: 30 }));
    play_until(&mut client, |session| session.inventory().contains_key(&30)).await;
    dev.end_with_signal("KILL").await;
    let _dev = Running::dev(port, data.path(), "").await;
    assert!(ready_client(port, Login::token(token)).await.session().inventory().contains_key(&30));
}
