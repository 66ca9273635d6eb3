//! A game's folder `assets`, as clients download it and operators publish it.

use std::{fs, path::Path};

use marchland_client::Client;
use tempfile::TempDir;

use super::{
    game_folder,
    sdk::{join, until},
};
use crate::support::{
    binary::{Running, admin_args, get, marchland, output_of, refusal},
    servers::free_ports,
};

const TOKEN: &str = "--admin-token correct-horse-battery";

fn write(game: &TempDir, path: &str, content: impl AsRef<[u8]>) {
    let path = game.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

async fn dev(port: u16, data: &TempDir, game: &Path) -> Running {
    Running::dev(port, data.path(), &format!("--game {} {TOKEN}", game.display())).await
}

async fn download(client: &Client, port: u16, path: &str) -> Option<String> {
    let url = client.asset_url(path)?;
    get(port, url.strip_prefix(&format!("http://127.0.0.1:{port}"))?).await.map(|(_, body)| body)
}

fn paths(client: &Client) -> Vec<String> {
    client.read(|scene| scene.catalogue().assets.keys().cloned().collect())
}

#[tokio::test]
async fn art_is_served_by_its_hash_and_nothing_else_of_the_game_is() {
    let (game, data, port) =
        (game_folder("include = ['assets/loot.toml']"), TempDir::new().unwrap(), free_ports(2));
    for (path, content) in [
        ("assets/Icônes/a b#.SVG", "<svg/>"),
        ("assets/words.csv", "hello,hallo"),
        ("assets/loot.toml", "items.secret = {}"),
        ("assets/helper.luau", "return 1"),
        ("assets/.DS_Store", "hidden"),
        ("notes.txt", "secret"),
    ] {
        write(&game, path, content);
    }
    let _dev = dev(port, &data, game.path()).await;
    let ada = join(&[port], "Ada").await;
    assert_eq!(paths(&ada), ["Icônes/a b#.SVG", "words.csv"]);

    #[expect(deprecated, reason = "as in the server")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let url = ada.asset_url("Icônes/a b#.SVG").unwrap();
    let response = reqwest::Client::builder().no_proxy().build().unwrap().get(&url).send().await.unwrap();
    let headers = ["content-type", "content-security-policy", "access-control-allow-origin"]
        .map(|it| &response.headers()[it]);
    assert_eq!(headers, ["image/svg+xml", "sandbox", "*"]);
    assert_eq!(response.text().await.unwrap(), "<svg/>");
    for path in ["words.csv", "loot.toml", "../game.toml", "..%2Fgame.toml", "../notes.txt", ""] {
        assert_eq!(get(port, &format!("/assets/{path}")).await.unwrap().0, 404, "{path}");
    }

    write(&game, "assets/new.txt", "saved while it runs");
    until(&ada, |scene| scene.asset("new.txt").is_some()).await;
    assert_eq!(download(&ada, port, "new.txt").await.unwrap(), "saved while it runs");

    write(&game, "assets/wolf.glb", "version https://git-lfs.github.com/spec/v1\n");
    let complaint = refusal(marchland("check").arg(game.path())).await;
    assert!(complaint.contains("wolf.glb") && complaint.contains("git lfs pull"), "{complaint}");
}

#[tokio::test]
async fn a_version_brings_only_the_art_that_differs_and_a_deployment_of_other_art_takes_its_place() {
    let (game, data, port) = (game_folder(""), TempDir::new().unwrap(), free_ports(2));
    // More than a version may bring, and as many files as a game may have.
    write(&game, "assets/large.bin", vec![b'x'; 65 << 20]);
    (2..10_000).for_each(|number| write(&game, &format!("assets/icons/item_{number}.png"), ""));
    write(&game, "assets/wolf.txt", "first");
    let (deployed, pack) = (game_folder(""), data.path().join("game.tgz"));
    output_of(&format!("pack {} {}", game.path().display(), pack.display())).await;
    let running = dev(port, &data, &pack).await;

    let ada = join(&[port], "Ada").await;
    let first = ada.read(|scene| scene.asset("wolf.txt"));
    write(&game, "assets/wolf.txt", "second");
    output_of(&admin_args(port, &format!("{TOKEN} publish {}", game.path().display()))).await;
    until(&ada, |scene| scene.asset("wolf.txt") != first).await;
    running.end_with_signal("KILL").await;

    let running = dev(port, &data, &pack).await;
    let bo = join(&[port], "Bo").await;
    assert_eq!((download(&bo, port, "wolf.txt").await.unwrap(), paths(&bo).len()), ("second".into(), 10_000));
    assert_eq!(download(&bo, port, "large.bin").await.unwrap().len(), 65 << 20);
    running.end_with_signal("KILL").await;

    write(&deployed, "assets/wolf.txt", "third");
    let _dev = dev(port, &data, deployed.path()).await;
    assert_eq!(download(&join(&[port], "Cy").await, port, "wolf.txt").await.unwrap(), "third");
}
