//! Posts, while the cluster and the backend both go wrong.

use std::collections::BTreeSet;

use marchland_protocol::{ScriptEvent, command::Action};
use marchland_space::Random;
use tokio::time::sleep;

use super::{TICK, actor::Actor, nemesis::Nemesis};
use crate::support::{
    backend::{Backend, Health},
    cluster::{Service, VIRTUAL},
    eventually,
    games::{at, scripted},
};

/// The count that a character has saved says which posts are committed. The dice make a post that a crash has undone
/// differ from the one that is made in its place.
const SCRIPT: &str = r#"
    Timer.on("post", function(character)
        character.position *= vector.create(-1, 1, 1)
        Scope.run(function()
            Backend.post("refused")
            Scope.refuse()
        end)
        local amount = math.random(1000000)
        Backend.post("sale", amount, character, "booked")
        character:add("posts", 1)
        character:add("posted", amount)
        if character:get("posts") < 1000 then Timer.delay(character, "post", 0.5) end
    end)
    Behaviour.on("booked", nil, function(character, answer) character:add("booked", answer.got) end)
    Events.onClient("begin", function(player) Timer.delay(player.character, "post", 0.5) end)
    Behaviour.on("totals", nil, function(character)
        return { character:get("posts"), character:get("posted"), character:get("booked") or 0 }
    end)
"#;

const CHAOS_TICKS: u32 = 6000;

#[tokio::test(start_paused = true)]
async fn in_ten_minutes_of_chaos_every_committed_post_arrives_and_no_other() {
    let mut cluster = VIRTUAL
        .start(scripted("zones.overworld.bounds = { centre = [0, 200], size = [800, 400] }", SCRIPT))
        .await;
    let (mut random, backend) = (Random::new(23), Backend::new(Health::Fine));
    cluster.deliver_to(&backend);
    cluster.start(Service::Gateway);
    let player = cluster.join(at(5.0, 20.0)).await;
    player.command(Action::Emit(ScriptEvent::new("begin", true))).await.unwrap();
    let (id, mut actor) = (player.id(), Actor::new(player, Random::new(1)));

    let mut nemesis = Nemesis::new(Random::new(random.next_u64()), &cluster);
    for tick in 0..CHAOS_TICKS {
        if tick % 100 == 0 {
            backend.set(
                [Health::Fine, Health::Down, Health::Hanging, Health::Restarting]
                    [random.range(0..=3) as usize],
            );
        }
        nemesis.tick(&mut cluster);
        actor.tick(&cluster, false);
        sleep(TICK).await;
    }
    nemesis.relent(&mut cluster);
    backend.set(Health::Fine);

    let mut keys = 0..;
    let totals = loop {
        let key = keys.next().filter(|&key| key < 100).expect("the posts have not ended");
        for _ in 0..100 {
            actor.tick(&cluster, false);
            sleep(TICK).await;
        }
        let action = serde_json::json!({ "key": key.to_string(), "name": "totals" });
        let totals =
            cluster.operator().order(&format!("POST /players/{id}/actions"), action).await["reply"].take();
        if totals[0] == 1000 && totals[1] == totals[2] {
            break totals;
        }
    };
    eventually("an empty queue", async || {
        (cluster.operator().get("/posts").await["waiting"] == 0).then_some(())
    })
    .await;
    let sales = backend.received("sale");
    assert_eq!(
        (sales.len(), sales.iter().flat_map(|it| it.as_u64()).sum()),
        (1000, totals[1].as_u64().unwrap())
    );
    assert!(BTreeSet::from_iter(sales.iter().map(|it| it.as_u64())).len() > 990, "the dice are no check");
    assert!(backend.received("refused").is_empty());
}

/// On virtual time, a tick that waited for the backend would never come.
#[tokio::test(start_paused = true)]
async fn a_backend_that_hangs_delays_no_tick() {
    let mut cluster = VIRTUAL.start(scripted("", SCRIPT)).await;
    cluster.deliver_to(&Backend::new(Health::Hanging));
    cluster.restart_zone_nodes().await;
    let player = cluster.join(at(0.0, 20.0)).await;
    player.command(Action::Emit(ScriptEvent::new("begin", true))).await.unwrap();
    let first = player.tick();
    sleep(600 * TICK).await;
    assert!(player.tick() - first >= 599);
    assert!(cluster.operator().get("/posts").await["waiting"].as_u64() > Some(64));
}
