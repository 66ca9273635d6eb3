//! New ground, from the command line.

use std::fs;

use marchland_client::Login;
use tempfile::TempDir;

use crate::support::{
    binary::{Running, admin_args, marchland, play_until, ready_client, refusal, run_to_end},
    servers::free_ports,
};

const TOKEN: (&str, &str) = ("MARCHLAND_ADMIN_TOKEN", "correct-horse-battery");

fn folder(zone: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join("game.toml"),
        format!("[zones.overworld]\nspawn.centre = [20, 20]\nspawn.size = [1, 1]\n{zone}"),
    )
    .unwrap();
    folder
}

#[tokio::test]
async fn other_ground_takes_the_flag_both_in_play_and_at_a_start() {
    let [flat, hilly, regrouped] =
        ["terrain.amplitude = 0", "terrain.amplitude = 60", "terrain.amplitude = 0\nregion_chunks = 4"]
            .map(folder);
    let (port, data, game) =
        (free_ports(2), TempDir::new().unwrap(), |it: &TempDir| format!("--game {}", it.path().display()));
    let dev = Running::dev_with(port, data.path(), &game(&flat), &[TOKEN]).await;
    let mut client = ready_client(port, Login::guest("Ada")).await;
    let publish = |flags| {
        let mut command =
            marchland(&admin_args(port, &format!("publish {} {flags}", hilly.path().display())));
        command.envs([TOKEN]);
        command
    };
    assert!(refusal(&mut publish("")).await.contains("--reshape"));
    let dry = String::from_utf8(run_to_end(&mut publish("--dry-run")).await.stdout).unwrap();
    assert!(dry.contains("THE GROUND CHANGES") && dry.contains("player"), "{dry}");
    assert!(run_to_end(&mut publish("--reshape")).await.status.success());
    play_until(&mut client, |session| session.position().y.abs() > 0.1).await;
    let (token, place) = (client.session().welcome().token.clone(), client.session().position());
    dev.end_with_signal("TERM").await;

    let addresses = format!("--listen 127.0.0.1:{port} --admin-listen 127.0.0.1:{}", port + 1);
    let mut unasked =
        marchland(&format!("dev {addresses} {} --data {}", game(&regrouped), data.path().display()));
    assert!(refusal(&mut unasked).await.contains("--reshape"));
    let _dev = Running::dev(port, data.path(), &format!("{} --reshape", game(&regrouped))).await;
    let mut client = ready_client(port, Login::token(token)).await;
    play_until(&mut client, |session| session.position().distance(place.with_y(0.0)) < 0.05).await;
}
