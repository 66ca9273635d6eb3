//! Trades between two players, within a region and across nodes.

use std::time::Duration;

use marchland_client::Login;
use marchland_protocol::{
    AddToTrade, CancelTrade, ConfirmTrade, ErrorCode, OpenTrade, TakeFromTrade, TradeOutcome,
    command::Action, notice::Body,
};
use tokio::time::sleep;

use super::{TWO_REGIONS, drop_items, give};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, Service, VIRTUAL},
        games::{at, plain_with, scripted, stack, sword},
        player::Player,
    },
};

const CANCEL: Action = Action::CancelTrade(CancelTrade {});

fn open(with: &Player) -> Action {
    Action::OpenTrade(OpenTrade { target: with.id().into() })
}

fn add(slot: u32, quantity: u32) -> Action {
    Action::AddToTrade(AddToTrade { slot, quantity })
}

fn confirm(player: &Player) -> Action {
    Action::ConfirmTrade(ConfirmTrade { revision: player.session(|it| it.trade().unwrap().revision) })
}

/// Of its first trade.
async fn outcome(player: &Player) -> TradeOutcome {
    let of = |notice: &Body| if let Body::TradeEnded(it) = notice { Some(it.outcome()) } else { None };
    player.find("the end of a trade", |history| history.notices.iter().find_map(of)).await
}

fn goods(player: &Player) -> [u32; 2] {
    ["sword", "wood"].map(|item| player.count(item))
}

/// The first has offered its sword, and the second 30 of its 50 wood.
async fn haggling(cluster: &Cluster, [west, east]: [f32; 2], z: u8) -> [Player; 2] {
    let ada = cluster.join(at(west, z.into()).carrying([sword(z)])).await;
    let bo = cluster.join(at(east, z.into()).carrying([stack("wood", 50)])).await;
    ada.until_seen_at(bo.id(), bo.position()).await;
    ada.command(open(&bo)).await.unwrap();
    ada.command(add(0, 1)).await.unwrap();
    bo.command(add(0, 30)).await.unwrap();
    for player in [&ada, &bo] {
        player.until("both offers", |it| it.trade().is_some_and(|trade| trade.revision == 2)).await;
    }
    [ada, bo]
}

async fn both_sides_move_once_both_have_confirmed(rig: Rig) {
    let cluster = rig.start(plain_with("", TWO_REGIONS)).await;
    for (places, z) in [([-30.0, -27.0], 20), ([-1.0, 1.0], 40)] {
        let [ada, bo] = haggling(&cluster, places, z).await;
        cluster.until_the_border_parts_two_nodes().await;
        ada.command(confirm(&ada)).await.unwrap();
        bo.until("her confirmation", |it| it.trade().unwrap().partner_confirmed).await;
        assert_eq!([&ada, &bo].map(goods), [[0, 0], [0, 20]]);
        cluster.assert_a_clean_audit().await;

        bo.command(confirm(&bo)).await.unwrap();
        assert_eq!([outcome(&ada).await, outcome(&bo).await], [TradeOutcome::Completed; 2]);
        assert_eq!(ada.bag(), [(0, stack("wood", 30))].into());
        assert_eq!(bo.bag(), [(0, stack("wood", 20)), (1, sword(z))].into());
    }
    cluster.assert_a_clean_audit().await;
}

on_both_rigs!(both_sides_move_once_both_have_confirmed);

#[tokio::test(start_paused = true)]
async fn nobody_is_held_to_an_offer_that_has_changed() {
    let cluster = VIRTUAL.start(plain_with("", TWO_REGIONS)).await;
    // Ids decide who settles a trade, so each round has new ones.
    for z in [20, 30, 40, 50, 60, 70] {
        let [ada, bo] = haggling(&cluster, [-1.0, 1.0], z).await;
        let stale = confirm(&bo);
        ada.command(confirm(&ada)).await.unwrap();
        bo.until("her confirmation", |it| it.trade().unwrap().partner_confirmed).await;

        // In the very tick in which he confirms.
        let (swindle, consent) =
            (ada.issue(Action::TakeFromTrade(TakeFromTrade { index: 0 })), bo.issue(stale.clone()));
        ada.result_of(swindle).await.unwrap();
        bo.result_of(consent).await.unwrap();
        bo.ticks(10).await;
        if bo.session(|it| it.trade().is_some_and(|trade| !trade.confirmed && trade.theirs.is_empty())) {
            assert_eq!(bo.command(stale).await, Err(ErrorCode::TradeChanged));
            bo.command(CANCEL).await.unwrap();
        }
        assert_ne!(outcome(&bo).await, TradeOutcome::Completed);
        assert_eq!([&ada, &bo].map(goods), [[1, 0], [0, 50]]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_a_timeout_and_a_disconnect_each_refund_both() {
    let cluster = VIRTUAL.start(plain_with("trade.timeout = 20", TWO_REGIONS)).await;
    for (ending, z) in
        [(TradeOutcome::Cancelled, 20), (TradeOutcome::TimedOut, 30), (TradeOutcome::Disconnected, 40)]
    {
        let [ada, mut bo] = haggling(&cluster, [-1.0, 1.0], z).await;
        bo.command(confirm(&bo)).await.unwrap();
        match ending {
            TradeOutcome::Cancelled => _ = bo.command(CANCEL).await.unwrap(),
            TradeOutcome::Disconnected => bo = cluster.relog(bo).await,
            _ => {}
        }
        assert_eq!(outcome(&ada).await, ending);
        bo.until("the refund", |it| it.trade().is_none()).await;
        assert_eq!((ada.bag(), bo.bag()), ([(0, sword(z))].into(), [(0, stack("wood", 50))].into()));
    }
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn whenever_a_node_dies_in_a_trade_both_sides_move_or_neither() {
    let mut cluster = VIRTUAL.start(plain_with("trade.timeout = 30", TWO_REGIONS)).await;
    let mut outcomes = Vec::new();
    for round in 0..20 {
        let [ada, bo] = haggling(&cluster, [-1.0, 1.0], 10 + 8 * round).await;
        let victim = cluster.owner_at([-1.0, 1.0][usize::from(round % 2)], 1.0).await;
        [&ada, &bo].into_iter().for_each(|player| _ = player.issue(confirm(player)));
        sleep(Duration::from_millis(50) * u32::from(round / 2)).await;
        cluster.crash(victim);
        cluster.start(Service::Zone);
        // Its player goes down with it, and so never repeats a confirmation that was lost.
        let (token, id) = (bo.token(), bo.id());
        bo.leave();

        let outcome = outcome(&ada).await;
        cluster.offline_record(id).await;
        let bo = cluster.log_in(Login::token(token)).await;
        bo.until("the end", |it| it.trade().is_none()).await;
        let expected =
            if outcome == TradeOutcome::Completed { [[0, 30], [1, 20]] } else { [[1, 0], [0, 50]] };
        assert_eq!([&ada, &bo].map(goods), expected, "round {round}");
        outcomes.push(outcome);
    }
    assert!(outcomes.contains(&TradeOutcome::Completed) && outcomes.contains(&TradeOutcome::Disconnected));
    cluster.assert_a_clean_audit().await;
}

#[tokio::test(start_paused = true)]
async fn a_trade_follows_its_players_over_a_border() {
    let cluster = VIRTUAL.start(plain_with("", TWO_REGIONS)).await;
    let [ada, bo] = haggling(&cluster, [-1.0, 1.0], 20).await;
    tokio::join!(ada.walk_to(9.0, 20.0), bo.walk_to(-9.0, 20.0));
    [&ada, &bo].into_iter().for_each(|player| _ = player.issue(confirm(player)));
    assert_eq!([outcome(&ada).await, outcome(&bo).await], [TradeOutcome::Completed; 2]);
    assert_eq!([&ada, &bo].map(|it| (goods(it), it.handoffs())), [([0, 30], 1), ([1, 20], 1)]);
}

#[tokio::test(start_paused = true)]
async fn a_refund_waits_for_room_in_a_bag_that_has_filled_up() {
    let cluster = VIRTUAL.start(plain_with("players.inventory_slots = 1", TWO_REGIONS)).await;
    let [ada, bo] = haggling(&cluster, [-1.0, 1.0], 20).await;
    bo.command(give(0, 5, ada.id())).await.unwrap();
    assert_eq!(bo.command(confirm(&bo)).await, Err(ErrorCode::BagFull));
    ada.command(CANCEL).await.unwrap();
    assert_eq!(ada.session(|it| it.waiting_items().to_vec()), [sword(20)]);
    cluster.assert_a_clean_audit().await;

    ada.command(drop_items(0, 5)).await.unwrap();
    ada.until("the sword", |it| it.waiting_items().is_empty()).await;
    assert_eq!(ada.bag(), [(0, sword(20))].into());
}

#[tokio::test(start_paused = true)]
async fn what_a_trade_refuses_changes_nothing() {
    let cluster = VIRTUAL.start(plain_with("trade.slots = 1", TWO_REGIONS)).await;
    let [ada, bo] = haggling(&cluster, [-1.0, 1.0], 20).await;
    let (near, far) = (cluster.join(at(-2.0, 21.0)).await, cluster.join(at(-20.0, 20.0)).await);
    for (player, action, refusal) in [
        (&near, open(&near), ErrorCode::NoSuchTarget),
        (&far, open(&near), ErrorCode::TooFar),
        (&near, open(&ada), ErrorCode::Busy),
        (&near, open(&bo), ErrorCode::Busy),
        (&ada, open(&near), ErrorCode::Busy),
        (&near, add(0, 1), ErrorCode::NotTrading),
        (&near, CANCEL, ErrorCode::NotTrading),
        (&bo, add(0, 1), ErrorCode::TradeFull),
        (&bo, Action::TakeFromTrade(TakeFromTrade { index: 1 }), ErrorCode::InvalidSlot),
        (&bo, Action::ConfirmTrade(ConfirmTrade { revision: 1 }), ErrorCode::TradeChanged),
    ] {
        assert_eq!(player.command(action.clone()).await, Err(refusal), "{action:?}");
    }
    assert_eq!(bo.session(|it| it.trade().map(|trade| (trade.revision, trade.confirmed))), Some((2, false)));
}

#[tokio::test(start_paused = true)]
async fn a_script_can_veto_a_trade_on_either_side() {
    let script =
        r#"Behaviour.on("trade", nil, function(it) return it.position.x < 0, "Not in the east." end)"#;
    let cluster = VIRTUAL.start(scripted("", script)).await;
    let (west, east) = (cluster.join(at(-1.0, 20.0)).await, cluster.join(at(1.0, 20.0)).await);
    west.until_seen_at(east.id(), east.position()).await;
    assert_eq!(west.command(open(&east)).await, Err(ErrorCode::Refused));
    assert_eq!(east.command(open(&west)).await, Err(ErrorCode::Refused));
    assert!([west, east].iter().all(|player| player.session(|it| it.trade().is_none())));
}

#[tokio::test(start_paused = true)]
async fn a_guard_on_trade_that_fails_refuses() {
    let cluster =
        VIRTUAL.start(scripted("", r#"Behaviour.on("trade", nil, function() error("oops") end)"#)).await;
    let (ada, bo) = (cluster.join(at(1.0, 20.0)).await, cluster.join(at(2.0, 20.0)).await);
    assert_eq!(ada.command(open(&bo)).await, Err(ErrorCode::ScriptFailed));
    assert!([ada, bo].iter().all(|player| player.session(|it| it.trade().is_none())));
}

#[tokio::test(start_paused = true)]
async fn an_invitation_that_comes_to_nothing_holds_back_its_sender_alone() {
    for is_turned_down in [true, false] {
        let cluster = VIRTUAL.start(plain_with("", TWO_REGIONS)).await;
        let (pest, ada) = (cluster.join(at(-1.0, 20.0)).await, cluster.join(at(1.0, 20.0)).await);
        pest.until_seen_at(ada.id(), ada.position()).await;
        pest.command(open(&ada)).await.unwrap();
        (if is_turned_down { &ada } else { &pest }).command(CANCEL).await.unwrap();
        assert_eq!([outcome(&pest).await, outcome(&ada).await], [TradeOutcome::Cancelled; 2]);
        assert_eq!(pest.command(open(&ada)).await, Err(ErrorCode::CoolingDown));
        ada.command(open(&pest)).await.unwrap();
        ada.command(CANCEL).await.unwrap();
        pest.ticks(100).await;
        pest.command(open(&ada)).await.unwrap();
    }
}
