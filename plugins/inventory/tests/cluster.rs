//! The inventory commands, within a region and across a border.

use std::time::Duration;

use futures_util::future::join_all;
use marchland_protocol::{
    AddToTrade, ClientMessage, Command, ErrorCode, ItemStack, MergeItems, ScriptEvent, SplitItems, UseItem,
    command::Action, notice::Body,
};
use marchland_space::{EntityId, Random};

use super::{drop_items, give, move_items, pick_up};
use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        faults::Fate,
        games::{at, plain, plain_with, scripted, stack, sword},
    },
};

fn split(from: u32, to: u32, quantity: u32) -> Action {
    Action::SplitItems(SplitItems { from, to, quantity })
}

fn merge(from: u32, to: u32) -> Action {
    Action::MergeItems(MergeItems { from, to })
}

#[tokio::test(start_paused = true)]
async fn a_command_that_says_what_it_expects_leaves_another_stack_alone() {
    let cluster = VIRTUAL.start(plain()).await;
    let (ada, bo) = (
        cluster.join(at(-2.0, 9.0).carrying([sword(2), stack("wood", 9)])).await,
        cluster.join(at(2.0, 9.0)).await,
    );
    let (bag, add_to_trade) = (ada.bag(), Action::AddToTrade(AddToTrade { slot: 0, quantity: 1 }));
    let actions = [
        move_items(0, 5),
        split(0, 5, 1),
        merge(0, 1),
        Action::UseItem(UseItem { slot: 0 }),
        drop_items(0, 1),
        give(0, 1, bo.id()),
        add_to_trade,
    ];
    for (action, seen) in actions.iter().flat_map(|it| [(it, sword(1)), (it, stack("wood", 9))]) {
        assert_eq!(ada.command(action.clone().expecting(|_| Some(&seen))).await, Err(ErrorCode::InvalidSlot));
    }
    assert_eq!(ada.bag(), bag);
    ada.command(ada.session(|it| it.expecting(give(0, 1, bo.id())))).await.unwrap();
    bo.until("the sword", |it| it.inventory().get(&0) == Some(&sword(2))).await;
}

/// Each pair of places is within reach: the first within one region, the second across a border.
const NEIGHBOURS: [[f32; 2]; 2] = [[-30.0, -27.0], [-2.0, 2.0]];

async fn items_are_dropped_picked_up_and_given_on_either_side_of_a_border(rig: Rig) {
    let cluster = rig.start(plain()).await;
    let sword = ItemStack {
        instance: vec![3; 16].into(),
        metadata: [("maker".into(), "Åsa".into())].into(),
        ..stack("sword", 1)
    };
    for [west, east] in NEIGHBOURS {
        let ada = cluster.join(at(west, -9.0).carrying([stack("wood", 10), sword.clone()])).await;
        let bo = cluster.join(at(east, -9.0).carrying([stack("wood", 97)])).await;

        let dropped = ada.command(drop_items(0, 4)).await.unwrap().ground_item;
        let id = EntityId::try_from(&dropped).unwrap();
        bo.until_seen_at(id, ada.position()).await;
        assert_eq!(
            bo.sees(id).map(|it| (it.description.asset, it.description.quantity)),
            Some(("wood".into(), 4))
        );
        assert_eq!(bo.command(pick_up(&dropped)).await.unwrap().items, Some(stack("wood", 4)));
        ada.until("the item to go", |session| session.replica().entity(id).is_none()).await;

        ada.command(give(1, 1, bo.id())).await.unwrap();
        bo.until("the gift", |session| session.inventory().len() == 3).await;
        assert_eq!(ada.bag(), [(0, stack("wood", 6))].into());
        assert_eq!(bo.bag(), [(0, stack("wood", 99)), (1, stack("wood", 2)), (2, sword.clone())].into());
    }
}

async fn of_players_in_four_regions_who_grab_one_item_one_gets_it(rig: Rig) {
    let cluster = rig.start(plain()).await;
    let mut players = Vec::new();
    for (x, z) in [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)] {
        players.push(cluster.join(at(x, z).carrying([stack("wood", 5)])).await);
    }
    let dropped = players[0].command(drop_items(0, 5)).await.unwrap().ground_item;
    let grabs = Vec::from_iter(players[1..].iter().map(|player| (player, player.issue(pick_up(&dropped)))));
    let mut refusals = Vec::new();
    for (player, grab) in grabs {
        refusals.extend(player.result_of(grab).await.err());
    }
    assert_eq!(refusals, [ErrorCode::NoSuchTarget; 2]);
    assert_eq!(players.iter().map(|player| player.count("wood")).sum::<u32>(), 20);
}

on_both_rigs!(
    items_are_dropped_picked_up_and_given_on_either_side_of_a_border,
    of_players_in_four_regions_who_grab_one_item_one_gets_it,
);

#[tokio::test(start_paused = true)]
async fn stacks_are_moved_split_merged_and_used() {
    let cluster = VIRTUAL.start(plain_with("players.health = { max = 100, regen = 0 }", "")).await;
    let player = cluster
        .join(at(9.0, 9.0).with_health(50.0).carrying([
            stack("wood", 90),
            stack("berries", 2),
            stack("wood", 20),
        ]))
        .await;
    for action in [
        merge(2, 0),
        split(0, 39, 9),
        move_items(1, 39),
        move_items(2, 7),
        Action::UseItem(UseItem { slot: 39 }),
    ] {
        player.command(action).await.unwrap();
    }
    let expected =
        [(0, stack("wood", 90)), (1, stack("wood", 9)), (7, stack("wood", 11)), (39, stack("berries", 1))];
    assert_eq!(player.bag(), expected.into());
    assert_eq!(player.sees(player.id()).unwrap().health.unwrap().current, 70);
}

#[tokio::test(start_paused = true)]
async fn a_refused_command_names_its_cause_and_changes_nothing() {
    let cluster = VIRTUAL.start(plain()).await;
    let marked = ItemStack { metadata: [("carved".into(), "yes".into())].into(), ..stack("wood", 1) };
    let player = cluster.join(at(-2.0, 9.0).carrying([stack("wood", 5), stack("stone", 5), marked])).await;
    let (distant, laden) = (
        cluster.join(at(9.0, 9.0).with_a_full_bag()).await,
        cluster.join(at(2.0, 9.0).with_a_full_bag()).await,
    );
    let out_of_reach = distant.command(drop_items(0, 1)).await.unwrap().ground_item;
    let (before, nobody) = (player.bag(), EntityId::random(&mut Random::new(1)));

    for (action, code) in [
        (move_items(9, 0), ErrorCode::InvalidSlot),
        (move_items(0, 40), ErrorCode::InvalidSlot),
        (move_items(0, 0), ErrorCode::InvalidSlot),
        (split(0, 1, 1), ErrorCode::InvalidSlot),
        (split(0, 9, 6), ErrorCode::InvalidQuantity),
        (merge(0, 1), ErrorCode::InvalidSlot),
        (merge(2, 0), ErrorCode::InvalidSlot),
        (drop_items(0, 0), ErrorCode::InvalidQuantity),
        (drop_items(0, u32::MAX), ErrorCode::InvalidQuantity),
        (drop_items(u32::MAX, 1), ErrorCode::InvalidSlot),
        (Action::UseItem(UseItem { slot: 0 }), ErrorCode::NotUsable),
        (pick_up(&out_of_reach), ErrorCode::TooFar),
        (pick_up(&laden.id().into()), ErrorCode::NoSuchTarget),
        (give(0, 1, nobody), ErrorCode::NoSuchTarget),
        (give(0, 1, player.id()), ErrorCode::NoSuchTarget),
        (give(0, 1, distant.id()), ErrorCode::TooFar),
        (give(1, 5, laden.id()), ErrorCode::BagFull),
    ] {
        assert_eq!(player.command(action.clone()).await, Err(code), "{action:?}");
        assert_eq!(player.bag(), before, "{action:?}");
    }
    let at_hand = player.command(drop_items(0, 1)).await.unwrap().ground_item;
    assert_eq!(laden.command(pick_up(&at_hand)).await, Err(ErrorCode::BagFull));

    // As a client of a later version might send.
    laden.send(ClientMessage {
        commands: vec![Command { number: 2, action: None }],
        ..ClientMessage::default()
    });
    assert_eq!(laden.result_of(2).await, Err(ErrorCode::Unsupported));
}

#[tokio::test(start_paused = true)]
async fn a_client_hears_of_its_items_only_once_they_are_saved() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0).carrying([stack("wood", 5)])).await;
    cluster.faults.on_commits(|_| Fate::Lose);
    let command = player.issue(drop_items(0, 2));
    player.ticks(30).await;
    assert_eq!((player.count("wood"), player.history(|history| history.notices.len())), (5, 0));

    cluster.faults.clear();
    player.result_of(command).await.unwrap();
    assert_eq!(player.count("wood"), 3);
}

#[tokio::test(start_paused = true)]
async fn far_more_commands_than_the_window_all_take_effect_in_order() {
    let cluster = VIRTUAL.start(plain()).await;
    let player = cluster.join(at(9.0, 9.0).carrying([stack("wood", 5)])).await;
    let commands = Vec::from_iter((0..201).map(|step| player.issue(move_items(step % 40, (step + 1) % 40))));
    for command in commands {
        player.result_of(command).await.unwrap();
    }
    assert_eq!(player.bag(), [(1, stack("wood", 5))].into());
}

#[tokio::test(start_paused = true)]
async fn items_follow_a_claimant_who_has_crossed_on_and_logged_out() {
    let cluster = VIRTUAL.start(plain_with("movement.speed = 20", "")).await;
    let (ada, bo) =
        (cluster.join(at(2.0, -2.0).carrying([stack("wood", 5)])).await, cluster.join(at(-2.0, -2.0)).await);
    let dropped = ada.command(drop_items(0, 5)).await.unwrap().ground_item;
    cluster.faults.on_commits(|batch| match format!("{batch:?}").contains("records:overworld.0.-1") {
        true => Fate::Delay(Duration::from_secs(4)),
        false => Fate::Deliver,
    });
    let claim = bo.issue(pick_up(&dropped));
    bo.ticks(1).await;
    bo.walk_to(-2.0, 10.0).await;
    let (id, token) = (bo.id(), bo.token());
    bo.leave();
    assert_eq!(cluster.offline_record(id).await.slots("bag").count(), 0);

    ada.ticks(100).await;
    assert_eq!(cluster.offline_record(id).await.slots("bag").count(), 1);
    assert_eq!(
        ada.history(|history| history.vanished.iter().filter(|(it, _)| it.id == id).count()),
        1,
        "nobody saw him return"
    );
    let bo = cluster.log_in(marchland_client::Login::token(token)).await;
    assert_eq!((bo.result_of(claim).await.unwrap().items, bo.count("wood")), (Some(stack("wood", 5)), 5));
}

#[tokio::test(start_paused = true)]
async fn a_gift_to_a_player_who_has_just_left_comes_back() {
    let cluster = VIRTUAL.start(plain()).await;
    let (ada, bo) = (
        cluster.join(at(-2.0, 9.0).carrying([stack("stone", 1), stack("wood", 5)])).await,
        cluster.join(at(2.0, 9.0)).await,
    );
    ada.command(move_items(1, 20)).await.unwrap();
    let gift = ada.issue(give(20, 5, bo.id()));
    bo.leave();
    assert_eq!(ada.result_of(gift).await, Err(ErrorCode::NoSuchTarget));
    assert_eq!(ada.bag(), [(0, stack("stone", 1)), (20, stack("wood", 5))].into());
    assert!(ada.history(|history| history.notices.iter().all(|notice| matches!(notice, Body::Result(_)))));
}

#[tokio::test(start_paused = true)]
async fn a_ground_item_survives_a_restart_and_then_expires() {
    let mut cluster = VIRTUAL.start(plain_with("ground_items.lifetime = 20", "")).await;
    let player = cluster.join(at(-9.0, -9.0).carrying([stack("wood", 5)])).await;
    let id = EntityId::try_from(&player.command(drop_items(0, 5)).await.unwrap().ground_item).unwrap();
    cluster.restart_zone_nodes().await;
    player.until("the expiry", |session| session.replica().entity(id).is_none()).await;
    assert_eq!(player.tick() - player.trail_of(id)[0].0, 200);
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_gifts_crowds_out_no_result() {
    let cluster = VIRTUAL.start(plain()).await;
    let star = cluster.join(at(9.0, 9.0).carrying([stack("stone", 1)])).await;
    let fans = join_all((0..6).map(|_| cluster.join(at(9.0, 9.0).carrying([stack("wood", 32)])))).await;
    let own = star.issue(move_items(0, 39));
    let gifts =
        Vec::from_iter(fans.iter().cycle().take(6 * 32).map(|fan| (fan, fan.issue(give(0, 1, star.id())))));
    let results = join_all(gifts.into_iter().map(|(fan, gift)| fan.result_of(gift))).await;

    star.result_of(own).await.unwrap();
    assert_eq!(results.iter().filter(|result| **result == Err(ErrorCode::Busy)).count(), 5 * 32);
    assert_eq!((star.count("wood"), star.history(|history| history.notices.len())), (32, 33));
}

#[tokio::test(start_paused = true)]
async fn litter_is_bounded_and_what_is_refused_stays_in_the_bag() {
    let script = "Events.onClient('litter', function(player)
        for _ = 1, 4095 do Entity.spawn({ item = 'wood', position = player.position }) end
    end)";
    let cluster = VIRTUAL.start(scripted("scripts.effects = 5000", script)).await;
    let ada = cluster.join(at(9.0, 9.0).carrying([stack("wood", 5)])).await;
    ada.command(Action::Emit(ScriptEvent::new("litter", ()))).await.unwrap();
    ada.command(drop_items(0, 1)).await.unwrap();
    assert_eq!((ada.command(drop_items(0, 1)).await, ada.count("wood")), (Err(ErrorCode::Busy), 4));
}

/// Runs SplitMix64's output function backwards.
fn state_behind(output: u64) -> u64 {
    let unshift = |x: u64, bits: u32| x ^ (x >> bits) ^ (x >> (2 * bits));
    let mixed = unshift(output, 31).wrapping_mul(0x3196_42b2_d24d_8ec3);
    unshift(unshift(mixed, 27).wrapping_mul(0x96de_1b17_3f11_9089), 30)
}

#[tokio::test(start_paused = true)]
async fn the_id_of_one_item_does_not_foretell_the_next_roll() {
    use marchland_space::{EntityId, Random};
    let mut known = Random::new(7);
    assert_eq!(state_behind(known.next_u64()), known.seed());

    let cluster = VIRTUAL.start(plain()).await;
    let ada = cluster.join(at(9.0, 9.0).carrying([stack("wood", 2)])).await;
    let low_half = async || {
        let id = EntityId::try_from(&ada.command(drop_items(0, 1)).await.unwrap().ground_item).unwrap();
        // The top two bits are the UUID's variant.
        id.0.as_u64_pair().1 << 2 >> 2
    };
    let (first, second) = (low_half().await, low_half().await);
    for top in 0..4 {
        let mut guess = Random::new(state_behind(top << 62 | first));
        assert!((0..1000).all(|_| guess.next_u64() << 2 >> 2 != second));
    }
}
