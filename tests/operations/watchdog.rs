//! A script that takes time and no steps.

use std::fs;

use marchland_client::{Client, Login};
use marchland_protocol::ErrorCode;
use tempfile::TempDir;

use super::{game_folder, ready_client, take_a_step};
use crate::support::{
    binary::{Running, metric, url},
    patiently,
    servers::free_ports,
};

const GAME: &str = "view.distance = 1\nzones.overworld = {}\nzones.island = {}";
const SCRIPT: &str = r#"
Player.onJoined(function(player)
	if player.name == "Eve" then player:teleport(nil, "island") end
end)
Events.onClient("hang", function()
	local text = string.rep("x", 4e6)
	local one, other = text .. "a", text .. "b"
	while one < other do end
end)
"#;

#[tokio::test]
async fn a_region_that_hangs_holds_up_no_other_and_goes_on_without_the_handler() {
    let (game, data, port) = (game_folder(GAME), TempDir::new().unwrap(), free_ports(2));
    fs::create_dir(game.path().join("scripts")).unwrap();
    fs::write(game.path().join("scripts/main.luau"), SCRIPT).unwrap();
    let dev = Running::dev(port, data.path(), &format!("--game {}", game.path().display())).await;
    let mut ada = ready_client(port, Login::guest("Ada")).await;
    let eve = patiently("Eve", Client::connect(&url(port), Login::guest("Eve"))).await.unwrap();

    let mut steps_meanwhile = 0;
    let walk = async {
        loop {
            take_a_step(&mut ada).await;
            steps_meanwhile += 1;
        }
    };
    let outcome = tokio::select! {
        outcome = patiently("the refusal", eve.emit("hang", true)) => outcome,
        never = walk => never,
    };
    assert_eq!(outcome.unwrap_err().code(), Some(ErrorCode::ScriptFailed));
    assert!(steps_meanwhile > 2);
    assert_eq!(metric(port + 1, "marchland_region_hangs_total").await, Some(1.0));
    assert!(dev.output().contains("the client event `hang`"), "{}", dev.output());
    assert!(dev.end_with_signal("TERM").await.success());
}
