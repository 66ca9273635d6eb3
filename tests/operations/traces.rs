//! What an SRE finds in the traces of the real cluster.

use std::{fs, sync::Arc, time::Duration};

use marchland_client::{Connection, Login};
use marchland_durability::WorldStore;
use marchland_protocol::{MoveItems, command::Action};
use marchland_space::{Intent, Vec2};
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use tempfile::TempDir;

use super::{game_folder, play_until, ready_client};
use crate::support::{
    binary::{Running, Variables, cluster_ports, metric, signal},
    collector::{Collector, Span, Spans},
    eventually,
    servers::redis_store,
};

/// Two regions. Players start just west of the border, in reach of a dummy just east of it. A crate
/// further east asks for physics until it has settled.
const YARD: &str = r#"
    npcs.dummy = { behaviour = "idle", faction = "wildlife", health = { max = 1e6, regen = 0 } }
    bodies.crate = {}
    [zones.overworld]
    terrain = { amplitude = 0, resolution = 1 }
    bounds = { centre = [0, 200], size = [800, 400] }
    spawn = { centre = [-0.7, 20], size = [0.1, 0.1] }
    spawners.dummy = { npc = "dummy", at = [0.7, 20] }
    spawners.crate = { body = "crate", at = [200, 20] }
"#;
const PHYSICS: &str = "marchland.cluster.v2.PhysicsService/Step";

struct Traced {
    collector: Collector,
    port: u16,
    data: TempDir,
    cluster: Running,
    _game: TempDir,
}

impl Traced {
    /// Returns once its zone nodes can all take regions.
    async fn cluster(zone_nodes: usize, variables: Variables<'_>) -> Self {
        let (collector, game) = (Collector::start(None).await, game_folder(YARD));
        let ((port, _), data, count) = (cluster_ports(), TempDir::new().unwrap(), zone_nodes.to_string());
        let shared = [
            ("OTEL_EXPORTER_OTLP_ENDPOINT", &*collector.endpoint),
            ("MARCHLAND_GAME", game.path().to_str().unwrap()),
            ("CLUSTER_ZONES", &count),
        ];
        let cluster = Running::cluster(port, data.path(), &[&shared, variables].concat()).await;
        let redis = redis_store(&format!("redis://127.0.0.1:{}", port + 41), "marchland");
        let world = WorldStore::new(Arc::new(redis));
        eventually("leases", async || {
            let leases = world.survey().await.unwrap().leases;
            (leases.values().filter(|lease| lease.capacity > 0).count() == zone_nodes).then_some(())
        })
        .await;
        Self { collector, port, data, cluster, _game: game }
    }

    fn signal(&self, process: &str, name: &str) {
        signal(&fs::read_to_string(self.data.path().join(format!("{process}.pid"))).unwrap(), name);
    }

    /// Sends the signal to a zone node that has a region, and returns once the others have them all.
    async fn end_a_busy_node(&self, nodes: &mut Vec<u16>, with: &str) {
        let regions = async |node: u16| metric(self.port + 20 + node, "marchland_regions").await.unwrap();
        let mut index = 0;
        while regions(nodes[index]).await == 0.0 {
            index += 1;
        }
        self.signal(&format!("zone-{}", nodes.remove(index)), with);
        eventually("new owners", async || {
            let counts = futures_util::future::join_all(nodes.iter().map(|&node| regions(node))).await;
            (counts.into_iter().sum::<f64>() == 2.0).then_some(())
        })
        .await;
    }
}

async fn every_trace() -> (Traced, Connection) {
    let variables = [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"),
        ("OTEL_TRACES_SAMPLER", "always_on"),
        ("OTEL_BSP_SCHEDULE_DELAY", "100"),
    ];
    let traced = Traced::cluster(2, &variables).await;
    let client = ready_client(traced.port, Login::guest("Ada").class("Knight")).await;
    (traced, client)
}

/// The ends of all these lines, once they have all arrived under one root of this name.
fn find<const N: usize>(spans: &Spans, root: &str, lines: [&str; N]) -> Option<(Span, [Span; N])> {
    spans.named(root).filter(|root| root.parent.is_empty()).find_map(|root| {
        let ends: Option<Vec<_>> = lines.iter().map(|line| spans.descend(root, line).cloned()).collect();
        Some((root.clone(), ends?.try_into().unwrap()))
    })
}

#[tokio::test]
async fn a_command_is_one_trace_through_gateway_zone_physics_redis_and_the_other_node() {
    let (traced, mut ada) = every_trace().await;
    let process = "gateway: send attack > zone: process attack";
    let lines = [
        format!("{process} > zone: tick"),
        format!("{process} > zone: tick > zone: {PHYSICS} > physics: {PHYSICS}"),
        format!("{process} > zone: tick > zone: commit > zone: EVALSHA"),
        format!("{process} > zone: send hit"),
        format!("{process} > zone: send hit > zone: process hit > zone: tick"),
        "gateway: reply".into(),
    ];
    let attack = play_until(&mut ada, |session| {
        let dummy = session.replica().entities().find(|it| it.description.asset == "dummy").map(|it| it.id);
        if session.pending_commands() == 0 && session.own().attack_cooldown == 0.0 {
            dummy.map(|dummy| session.attack(dummy));
        }
        false
    });
    let whole = traced
        .collector
        .until("a whole trace", |it| find(it, "command attack", lines.each_ref().map(String::as_str)));
    let (command, [tick, physics, redis, letter, other_tick, reply]) = tokio::select! {
        found = whole => found,
        () = attack => unreachable!(),
    };

    let player = ada.session().character().to_string();
    assert_eq!(
        ["service.name", "marchland.player", "marchland.player.name", "marchland.zone"]
            .map(|it| command.get(it)),
        ["marchland-gateway", &player, "Ada", "overworld"]
    );
    assert_eq!(["marchland.region", "marchland.epoch"].map(|it| tick.get(it)), ["overworld.-1.0", "1"]);
    assert_eq!(other_tick.get("marchland.region"), "overworld.0.0");
    assert_ne!(other_tick.get("service.instance.id"), tick.get("service.instance.id"));
    assert_eq!(
        [&command, &letter, &physics, &redis].map(|span| span.kind),
        [SpanKind::Server, SpanKind::Producer, SpanKind::Server, SpanKind::Client]
    );
    assert_eq!(
        [
            letter.get("messaging.system"),
            letter.get("messaging.destination.name"),
            physics.get("rpc.method"),
            redis.get("db.system.name")
        ],
        ["nats", "marchland.inbox.overworld.0.0", PHYSICS, "redis"]
    );
    assert!(command.started < tick.started && redis.ended < reply.started && reply.ended <= command.ended);

    let spans = traced.collector.spans();
    for phase in ["input", "pre_update", "update", "post_update", "sync", "output"] {
        let phase = spans.descend(&tick, phase).unwrap();
        assert!(tick.started <= phase.started && phase.ended <= tick.ended);
    }
    // Which systems take long enough to get a span differs from tick to tick.
    traced.collector.until("a system", |it| find(it, "tick", ["input > read_inbox"])).await;
}

#[tokio::test]
async fn logins_and_hand_offs_have_traces_and_a_tick_that_serves_two_links_the_second() {
    let (traced, mut ada) = every_trace().await;
    let lines =
        ["gateway: admit > gateway: EVALSHA", "gateway: admit > zone: process newcomer > tick > commit"];
    let (login, _) = traced.collector.until("a login", |it| find(it, "login", lines)).await;
    let player = ada.session().character().to_string();
    assert_eq!(login.get("marchland.player"), player);

    for _ in 0..2 {
        ada.session_mut().command(Action::MoveItems(MoveItems { from: 0, to: 1 }));
    }
    play_until(&mut ada, |session| {
        session.step(Intent::walk(Vec2::new(1.0, 1.0))) > 0 && session.own().handoffs > 0
    })
    .await;
    let lines = ["commit", "send arrival > process arrival"];
    let (handoff, [_, arrival]) = traced.collector.until("a hand-off", |it| find(it, "handoff", lines)).await;
    assert_eq!([handoff.get("marchland.player"), arrival.get("marchland.player")], [&player; 2]);
    assert_eq!([handoff.get("marchland.to.region"), arrival.get("marchland.region")], ["overworld.0.0"; 2]);

    let lines = [
        "send move_items > process move_items > tick",
        "send move_items > process move_items > tick > commit",
    ];
    let (first, [tick, commit]) =
        traced.collector.until("the first", |it| find(it, "command move_items", lines)).await;
    let is_second = |span: &&Span| span.trace != first.trace;
    let second = traced
        .collector
        .until("the second", |it| it.named("process move_items").find(is_second).cloned())
        .await;
    assert!(
        tick.links.contains(&second.id) && commit.links.contains(&second.id) && second.links == [tick.id]
    );
    assert_eq!(first.get("marchland.refusal"), "INVALID_SLOT");
}

#[tokio::test]
async fn failovers_and_moves_are_kept_however_little_is_sampled_and_are_sent_on_the_way_out() {
    let variables = [
        ("OTEL_TRACES_SAMPLER_ARG", "0"),
        // So that nothing is sent before its process stops.
        ("OTEL_BSP_SCHEDULE_DELAY", "3600000"),
        ("MARCHLAND_LOG_FORMAT", "json"),
    ];
    let (traced, mut nodes) = (Traced::cluster(3, &variables).await, vec![1, 2, 3]);
    let mut ada = ready_client(traced.port, Login::guest("Ada")).await;
    let harm = async {
        traced.end_a_busy_node(&mut nodes, "KILL").await;
        traced.end_a_busy_node(&mut nodes, "TERM").await;
    };
    tokio::select! {
        () = harm => {}
        () = play_until(&mut ada, |_| false) => unreachable!(),
    }
    assert!(traced.cluster.end_with_signal("TERM").await.success());

    let spans = traced.collector.spans();
    let failover = spans.named("failover").next().unwrap();
    // A node that looks for itself before it is told loads under a trace of its own.
    let orphan = spans.named("load region").find(|span| span.get("marchland.reason") == "orphaned").unwrap();
    assert!(orphan.trace == failover.trace || orphan.parent.is_empty());
    assert!(orphan.get("marchland.epoch") == "2" && spans.descend(orphan, "tick").is_some());

    let lines = [
        "tick > commit",
        "sign over > EVALSHA",
        "send message > prepare for region",
        "send message > load region > tick",
    ];
    let (moved, [.., first_tick]) = find(&spans, "move region", lines).unwrap();
    assert_eq!(first_tick.get("marchland.node"), moved.get("marchland.to.node"));
    assert_eq!(spans.named("login").count(), 0);

    let logs =
        (1..=3).map(|node| fs::read_to_string(traced.data.path().join(format!("zone-{node}.log"))).unwrap());
    let lines: Vec<serde_json::Value> =
        logs.collect::<String>().lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let eviction = lines.iter().find(|line| line["message"] == "a zone node's lease has run out").unwrap();
    assert_eq!([&eviction["trace_id"], &eviction["span_id"]], [&*failover.trace, &*failover.id]);
}

#[tokio::test]
async fn a_tick_that_overruns_is_kept_with_its_miss_of_physics_but_not_every_one_of_a_run() {
    let traced =
        Traced::cluster(1, &[("OTEL_TRACES_SAMPLER_ARG", "0"), ("OTEL_BSP_SCHEDULE_DELAY", "100")]).await;
    traced.signal("physics", "KILL");
    let mut ada = ready_client(traced.port, Login::guest("Ada")).await;
    let stall = eventually("an overrun that asked physics", async || {
        traced.signal("zone-1", "STOP");
        // This is the fault, not a wait.
        tokio::time::sleep(Duration::from_millis(400)).await;
        traced.signal("zone-1", "CONT");
        let overruns =
            metric(traced.port + 21, "marchland_tick_overruns_total").await.filter(|&count| count >= 20.0)?;
        Some((overruns, find(&traced.collector.spans(), "tick", [PHYSICS])?))
    });
    let (overruns, (_, [physics])) = tokio::select! {
        found = stall => found,
        () = play_until(&mut ada, |_| false) => unreachable!(),
    };
    assert_eq!(physics.get("error.type"), "missed");

    let spans = traced.collector.spans();
    let ticks = Vec::from_iter(spans.named("tick"));
    assert!(ticks.len() < overruns as usize);
    for tick in &ticks {
        assert!(tick.get("marchland.tick.overran") == "true" && spans.descend(tick, "update").is_some());
        let is_near = |other: &&&Span| {
            other.get("marchland.region") == tick.get("marchland.region")
                && other.started.abs_diff(tick.started) < Duration::from_secs(4)
        };
        assert_eq!(ticks.iter().filter(is_near).count(), 1);
    }
}
