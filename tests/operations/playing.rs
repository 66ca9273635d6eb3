//! Play that outlasts restarts, on the local cluster and under `dev`.

use std::{collections::BTreeMap, time::Duration};

use marchland_client::{ClientError, Connection, Login};
use marchland_protocol::{DropItems, ErrorCode, ItemStack, command::Action};
use marchland_space::{Intent, Vec3, Vec3Swizzles};
use tempfile::TempDir;

use super::{play_until, ready_client};
use crate::support::{
    binary::{Running, admin_args, bots, cluster_ports, cluster_script, marchland, metric, refusal},
    servers::free_ports,
};

/// Bots exit with an error on any disconnect, flicker, lost or misapplied command, or lost or duplicated item.
async fn border_and_economy_bots_find_nothing_wrong(port: u16) {
    let border = bots(port, "--scenario border --count 16 --duration 6s").await;
    assert!(border["handoffs"].as_u64() > Some(0) && border["commands"].as_u64() > Some(0), "{border}");
    for field in [
        "longest_stall_ms",
        "ack_ms_p50",
        "ack_ms_p99",
        "ticks_per_s",
        "updates_per_tick",
        "bytes_per_update",
    ] {
        assert!(border[field].as_f64() > Some(0.0), "{field}");
    }

    let economy = bots(port, "--scenario economy --count 16 --duration 8s").await;
    for field in ["items_acknowledged", "drops", "pickups", "gifts"] {
        assert!(economy[field].as_u64() > Some(0), "{field} in {economy}");
    }
}

/// Walks over a border and drops a berry.
async fn make_a_mark(port: u16) -> Connection {
    let mut client = ready_client(port, Login::guest("Ada").resume_for(Duration::ZERO)).await;
    let (across, mut last_step) = (Intent::walk(-client.session().position().xz().signum()), 0);
    client.session_mut().command(Action::DropItems(DropItems { slot: 0, quantity: 1 }));
    play_until(&mut client, |session| {
        if session.own().handoffs == 0 {
            last_step = session.step(across);
        }
        session.own().input_ack == last_step && session.pending_commands() == 0
    })
    .await;
    client
}

fn state(client: &Connection) -> (Vec3, BTreeMap<u32, ItemStack>) {
    (client.session().position(), client.session().inventory().clone())
}

/// Stops `world` with the player still in it.
async fn a_player_is_where_it_was_after_a_restart(
    port: u16,
    world: Running,
    start: impl AsyncFn() -> Running,
) {
    let mut client = make_a_mark(port).await;
    let (before, token) = (state(&client), client.session().welcome().token.clone());
    assert_eq!(before.1[&0].quantity, 4);
    let goodbye = async {
        loop {
            if let Err(ending) = client.next().await {
                return ending;
            }
        }
    };
    let (status, goodbye) = tokio::join!(world.end_with_signal("INT"), goodbye);
    assert!(status.success());
    assert!(
        matches!(&goodbye, ClientError::Goodbye(it) if it.code() == ErrorCode::ShuttingDown && it.retryable),
        "{goodbye}"
    );

    let world = start().await;
    assert_eq!(state(&ready_client(port, Login::token(token)).await), before);
    assert!(world.end_with_signal("TERM").await.success());
}

#[tokio::test]
async fn the_local_cluster_plays_on_both_nodes_and_keeps_everything_over_a_restart() {
    let ((port, zone_admins), data) = (cluster_ports(), TempDir::new().unwrap());
    let start = async || Running::cluster(port, data.path(), &[]).await;
    let cluster = start().await;
    border_and_economy_bots_find_nothing_wrong(port).await;

    let _resident = ready_client(port, Login::guest("Bo")).await;
    let mut answered = 0.0;
    for admin in zone_admins {
        assert!(metric(admin, "marchland_regions").await >= Some(1.0));
        assert!(metric(admin, r#"marchland_entities{kind="npc"}"#).await >= Some(1.0));
        answered += metric(admin, r#"marchland_physics_requests_total{outcome="answered"}"#).await.unwrap();
    }
    assert!(answered > 0.0);
    a_player_is_where_it_was_after_a_restart(port, cluster, start).await;
}

#[tokio::test]
async fn a_second_local_cluster_leaves_the_folder_and_the_ports_of_the_first_alone() {
    let ((port, _), data, other_data) = (cluster_ports(), TempDir::new().unwrap(), TempDir::new().unwrap());
    let _first = Running::cluster(port, data.path(), &[]).await;
    for (port, data, cause) in [(cluster_ports().0, &data, "running in"), (port, &other_data, "is in use")] {
        let said = refusal(&mut cluster_script(port, data.path())).await;
        assert!(said.contains(cause), "{said}");
    }
    ready_client(port, Login::guest("Ada")).await;
}

#[tokio::test]
async fn dev_plays_and_keeps_everything_over_a_restart() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let start = async || Running::dev(port, data.path(), "").await;
    let dev = start().await;
    border_and_economy_bots_find_nothing_wrong(port).await;

    // Bots keep out of the game's own guilds: what others have banked would count as duplicated.
    let inspect = admin_args(port, "inspect guild/Wardens");
    let said = refusal(marchland(&inspect).env("MARCHLAND_DATA", data.path())).await;
    assert!(said.contains("no record of the kind"), "{said}");
    a_player_is_where_it_was_after_a_restart(port, dev, start).await;
}

#[tokio::test]
async fn what_dev_has_acknowledged_survives_its_being_killed() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let dev = Running::dev(port, data.path(), "").await;
    let client = make_a_mark(port).await;
    dev.end_with_signal("KILL").await;
    let _dev = Running::dev(port, data.path(), "").await;
    assert_eq!(
        state(&ready_client(port, Login::token(&client.session().welcome().token)).await).1,
        state(&client).1
    );
}

#[tokio::test]
async fn a_command_sent_just_before_leaving_takes_effect() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let _dev = Running::dev(port, data.path(), "").await;
    let mut client = ready_client(port, Login::guest("Ada")).await;
    client.session_mut().command(Action::DropItems(DropItems { slot: 0, quantity: 2 }));
    client.leave().await.unwrap();
    assert_eq!(
        state(&ready_client(port, Login::token(&client.session().welcome().token)).await).1[&0].quantity,
        3
    );
}

#[tokio::test]
async fn a_client_resumes_by_itself_when_its_server_is_killed_and_started_again() {
    let (port, data) = (free_ports(2), TempDir::new().unwrap());
    let dev = Running::dev(port, data.path(), "").await;
    let mut client = ready_client(port, Login::guest("Ada")).await;
    let drop_one = Action::DropItems(DropItems { slot: 0, quantity: 1 });
    client.session_mut().command(drop_one.clone());
    client.flush().await;
    dev.end_with_signal("KILL").await;
    client.session_mut().command(drop_one);

    let settled =
        play_until(&mut client, |session| session.pending_commands() == 0 && !session.is_catching_up());
    let (_dev, ()) = tokio::join!(Running::dev(port, data.path(), ""), settled);
    assert_eq!(client.session().inventory()[&0].quantity, 3);
}
