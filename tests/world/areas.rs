//! Gateways that share the map out, and clients that go from one to another.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use marchland_client::Login;
use marchland_protocol::{ChatChannel, ErrorCode, Hello, ServerMessage};
use marchland_space::{Intent, Vec2};
use prost::Message;

use super::{assert_near, drop_items, emit};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        faults::Fate,
        games::{at, plain_with, scripted, stack},
        player::Player,
    },
};

/// One gateway has had a player in the west and one in the east, and a second has just come. The first of the two is the
/// one that is on the wrong gateway now, and has been told so.
async fn after_a_new_gateway(rig: Rig) -> (Cluster, [Player; 2]) {
    let mut cluster = rig.start(plain_with("chat.burst = 100", "")).await;
    cluster.crash(cluster.running(Service::Gateway)[1]);
    let mut players = [
        cluster.join(at(200.0, 200.0).carrying([stack("wood", 99)])).await,
        cluster.join(at(-100.0, 200.0)).await,
    ];
    for player in &mut players {
        player.accept_redirects();
        cluster.resume(player);
        player
            .find("the view", |it| (it.is_welcomed && !it.session.as_ref()?.is_catching_up()).then_some(()))
            .await;
    }
    let gateway = cluster.start(Service::Gateway);
    let redirect = players[0].find("a redirect", |history| history.redirect.clone()).await;
    assert_eq!(redirect.url, Cluster::public_url(gateway));
    (cluster, players)
}

async fn a_player_changes_gateway_and_misses_no_step_command_or_line(rig: Rig) {
    let (cluster, [mut mover, other]) = after_a_new_gateway(rig).await;
    let mut drops = Vec::new();
    for step in 0..30 {
        if step == 5 {
            cluster.follow_redirect(&mut mover);
        }
        mover.session(|session| session.step(Intent::walk(Vec2::X)));
        drops.push(mover.issue(drop_items(0, 1)));
        other.session(|session| session.say(ChatChannel::Zone, step.to_string()));
        mover.ticks(1).await;
        assert!(!mover.session(|session| session.is_catching_up()));
    }
    for drop in drops {
        mover.result_of(drop).await.unwrap();
    }
    mover.find("the last line", |history| history.chat.iter().find(|it| it.text == "29").map(|_| ())).await;
    mover.until("the last step", |session| session.own().input_ack == 30).await;

    assert_near(mover.position(), 200.0 + 3.0 * mover.session(|it| it.own().move_speed), 200.0);
    assert_eq!((mover.count("wood"), mover.history(|it| (it.moves, it.vanished.len()))), (69, (1, 0)));
    assert!(!other.has_lost_sight_of(mover.id()) && other.history(|it| it.redirect.is_none()));
    if let Rig::Virtual(_) = rig {
        let lines =
            mover.history(|it| Vec::from_iter(it.chat.iter().map(|line| line.text.parse::<u32>().unwrap())));
        assert_eq!(lines, Vec::from_iter(0..30));
        let trail = mover.trail_of(mover.id());
        assert!(trail[1..].array_windows().all(|[a, b]| b.0 == a.0 + 1), "it has stood still: {trail:?}");
    }
}

on_both_rigs!(a_player_changes_gateway_and_misses_no_step_command_or_line);

#[tokio::test(start_paused = true)]
async fn a_login_is_sent_to_its_area_only_if_its_client_says_that_it_can_go() {
    let (cluster, _players) = after_a_new_gateway(VIRTUAL).await;
    let log_in = async |x, follows_redirects| {
        let (player, token) = (cluster.connect_from("127.0.0.1"), cluster.plant(at(x, 300.0)).await);
        player.send(Hello { token, follows_redirects, ..Hello::default() }.into());
        let answer = player.find("an answer", |history| history.messages.first().cloned()).await;
        (ServerMessage::decode(answer).unwrap().redirect, player)
    };
    let (redirect, _) = log_in(100.0, true).await;
    let redirect = redirect.unwrap();
    assert_eq!(redirect.url, Cluster::public_url(cluster.running(Service::Gateway)[1]));
    let resumed =
        cluster.log_in(Hello { resume_token: redirect.resume_token, ..Hello::default() }.into()).await;
    assert_near(resumed.position(), 100.0, 300.0);

    let ((at_home, _), (unasked, old_client)) = (log_in(-100.0, true).await, log_in(100.0, false).await);
    old_client.ticks(300).await;
    assert_eq!([at_home, unasked, old_client.history(|it| it.redirect.clone())], [None, None, None]);
}

#[tokio::test(start_paused = true)]
async fn a_crowd_where_regions_meet_is_shared_and_then_left_alone_as_it_paces() {
    let mut cluster = VIRTUAL.start(plain_with("", "")).await;
    cluster.crash(cluster.running(Service::Gateway)[1]);
    let mut crowd = Vec::new();
    for index in 0..20 {
        let mut player = cluster.join(at(index as f32 - 9.5, 9.0)).await;
        player.accept_redirects();
        cluster.resume(&mut player);
        crowd.push(player);
    }
    cluster.start(Service::Gateway);
    for tick in 0..800 {
        for (index, player) in crowd.iter_mut().enumerate() {
            cluster.follow_redirect(player);
            let way = if (tick / 100 + index) % 2 == 0 { Vec2::X } else { Vec2::NEG_X };
            player.session(|session| (tick >= 200).then(|| session.step(Intent::walk(way * 0.5))));
        }
        crowd[0].ticks(1).await;
    }
    let moves = Vec::from_iter(crowd.iter().map(|player| player.history(|history| history.moves)));
    assert!((7..=13).contains(&moves.iter().sum::<u32>()) && moves.iter().all(|&it| it <= 1), "{moves:?}");
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stays_is_asked_less_and_less_often_and_plays_on() {
    let (_cluster, [stayer, _other]) = after_a_new_gateway(VIRTUAL).await;
    stayer.ticks(800).await;
    stayer.walk_to(205.0, 200.0).await;
    let messages =
        stayer.history(|it| it.messages.clone()).into_iter().map(|it| ServerMessage::decode(it).unwrap());
    assert_eq!(messages.filter(|it| it.redirect.is_some()).count(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_client_whose_next_gateway_dies_on_the_way_resumes_and_one_that_was_replaced_learns_so() {
    let (mut cluster, [mut mover, _other]) = after_a_new_gateway(VIRTUAL).await;
    // The login is made, and the new gateway never hears of it.
    cluster.faults.on_bus(|subject, _| if subject.contains(".frames.") { Fate::Lose } else { Fate::Deliver });
    cluster.follow_redirect(&mut mover);
    mover.ticks(3).await;
    cluster.crash(cluster.running(Service::Gateway)[1]);
    cluster.faults.clear();
    let keep_talking = async {
        loop {
            mover.session(|session| session.step(Intent::default()));
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    assert_eq!(
        tokio::select! { code = mover.goodbye() => code, code = keep_talking => code },
        ErrorCode::Unavailable
    );
    cluster.resume(&mut mover);
    mover.command(drop_items(0, 1)).await.unwrap();

    let (cluster, [mut mover, _other]) = after_a_new_gateway(VIRTUAL).await;
    let _elsewhere = cluster.log_in(Login::token(mover.token())).await;
    assert_eq!(mover.goodbye().await, ErrorCode::Unavailable);
    cluster.resume(&mut mover);
    assert_eq!(mover.goodbye().await, ErrorCode::Replaced);
}

#[tokio::test(start_paused = true)]
async fn what_is_private_to_a_character_goes_to_its_own_gateway_alone() {
    let script = r#"
        Entity.declare("hideout", "private", "string")
        Events.onClient("hide", function(player) player.character:set("hideout", "Under the oak") end)
    "#;
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let subjects = Arc::<Mutex<BTreeSet<(String, &str)>>>::default();
    let noted = Arc::clone(&subjects);
    cluster.faults.on_bus(move |subject, payload| {
        let secrets =
            ["wood", "Under the oak"].into_iter().filter(|it| String::from_utf8_lossy(payload).contains(it));
        let hearer = subject.strip_prefix("test.frames.").and_then(|rest| rest.split('.').next());
        noted.lock().unwrap().extend(secrets.filter_map(|secret| Some((hearer?.to_owned(), secret))));
        Fate::Deliver
    });
    let (owner, watcher) =
        (cluster.join(at(-2.0, 9.0).carrying([stack("wood", 5)])).await, cluster.join(at(9.0, 9.0)).await);
    owner.command(emit("hide", true)).await.unwrap();
    owner.walk_to(9.0, 5.0).await;
    watcher.until_seen_at(owner.id(), owner.position()).await;

    assert!(
        owner.session(|it| it.replica().value(it.character(), "hideout").is_some()) && owner.handoffs() == 1
    );
    let subjects = Vec::from_iter(subjects.lock().unwrap().clone());
    assert!(matches!(&subjects[..], [(a, _), (b, _)] if a == b && a != "overworld"), "{subjects:?}");
}
