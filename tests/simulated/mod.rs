//! The real services on virtual time, under seeded faults. One seed gives one run.
//!
//! `scripts/simulate FIRST LAST` sets `SIMULATE_SEEDS`, to search further than the quick set.

mod actor;
mod auditor;
mod market;
mod nemesis;
mod posts;
mod replay;
mod shop;

use std::{
    cell::Cell,
    hash::{DefaultHasher, Hash, Hasher},
    panic,
    sync::{
        Arc, Mutex, Once,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use marchland_bots::Books;
use marchland_cluster_proto::names;
use marchland_protocol::ItemStack;
use marchland_space::{Random, Rect, Vec2};
use tokio::time::sleep;

use self::{
    actor::{Actor, BUSINESSES},
    auditor::Auditor,
    nemesis::Nemesis,
    shop::Shop,
};
use crate::support::{
    cluster::{Cluster, VIRTUAL},
    faults::Faults,
    games::{at, stack, sword, with_guilds_and},
    truth::check_replica,
};

const QUICK_SEEDS: &str = "1 16";
const TICK: Duration = Duration::from_millis(100);
const STORM_TICKS: u32 = 250;
/// For everything to recover once the faults have stopped, and then for it to stay so.
const RECOVERY_TICKS: u32 = 400;
const CALM_TICKS: u32 = 60;
const BERRIES_PER_BUSH: u32 = 2;

/// Four small regions that meet where everybody is, and a cellar. Nothing expires or regrows within a run, so
/// what exists is what was planted or granted, what the harvested bushes gave, and what the dead hens left. Players die
/// only in the pit, and the dog's bite is too small to show, so their health is steady once they stand still.
const GAME: &str = r#"
view.distance = 3
movement.speed = 10
combat = { pvp = false, respawn_time = 1 }
players.inventory_slots = 6
trade.timeout = 12
items = { wood = { max_stack = 20 }, berries = {}, feather = {}, sword = { max_stack = 1 }, gem = {}, helm = { max_stack = 1, slots = ["head"], add.speed = 1 } }
equipment.slots = ["head"]
effects.haste = { duration = 1, multiply.speed = 1.2 }
abilities.dash = { aim = "self", cast_time = 0.5, while_moving = true, effects = ["haste"] }
classes.Mage = { abilities = ["dash"], attack = { damage = 8, range = 3 }, ability = { cost = 8, range = 24, damage = 25, projectile = { asset = "fireball", speed = 24 } } }
bodies.crate = {}

[npcs]
steward = {}
hen = { health = { max = 30, regen = 0 }, roam = 3, timid = true, chase_speed = 3, corpse_time = 1, loot = [{ item = "feather" }] }
dog = { faction = "hostile", health = { max = 9999, regen = 0 }, leash = 12, chase_speed = 3, attack.damage = 0.1 }
rat = { health = { max = 5, regen = 0 }, roam = 3, corpse_time = 1 }

[objects]
bush = { per_chunk = [8, 8], resource = "berries", yields = [2, 2], harvest_time = 0.2, respawn_time = 9999, solid = { radius = 0.3, height = 2 } }

[zones.overworld]
bounds.size = [96, 96]
chunk_size = 16
region_chunks = 4
terrain = { amplitude = 2, resolution = 2 }
spawn = { centre = [5, -5], size = [4, 4] }
objects = ["bush"]
waypoints.yard.at = [0, 0]
triggers.pit = { at = [-6, 6], shape = { radius = 1, height = 2 }, damage = 1000 }
portals.hatch = { at = [0.5, 7], to = "cellar" }
spawners.hens = { npc = "hen", count = 5, at = [-14, -14], home = "yard", respawn_time = 1 }
spawners.dog = { npc = "dog", at = [3, 3] }
spawners.crates = { body = "crate", count = 2, area.size = [6, 6] }

[zones.cellar]
bounds.size = [24, 24]
chunk_size = 16
terrain = { amplitude = 0, resolution = 1 }
spawn.size = [2, 2]
instances = { gather_time = 3, party_size = 2, close_after = 1, limit = 2 }
portals.ladder = { at = [3, 0], radius = 2 }
spawners.rats = { npc = "rat", count = 2, area.size = [6, 6], respawn_time = 1 }
"#;

thread_local! {
    /// Services survive their own panics, so a run counts them.
    static PANICS: Cell<u32> = const { Cell::new(0) };
}

#[test]
fn no_seed_breaks_a_promise() {
    let seeds = std::env::var("SIMULATE_SEEDS").unwrap_or(QUICK_SEEDS.into());
    let (first, last) =
        seeds.split_once(' ').map(|(first, last)| (first.parse().unwrap(), last.parse().unwrap())).unwrap();
    let (next, failed) = (AtomicU64::new(first), Mutex::new(Vec::new()));
    let search = || {
        while let Some(seed) =
            Some(next.fetch_add(1, Relaxed)).filter(|&seed| seed <= last && failed.lock().unwrap().is_empty())
        {
            if panic::catch_unwind(|| run(seed)).is_err() {
                failed.lock().unwrap().push(seed);
            } else if seed % 100 == 0 {
                println!("seed {seed} passed");
            }
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().map_or(1, usize::from)).for_each(|_| _ = scope.spawn(search))
    });
    if let Some(seed) = failed.into_inner().unwrap().into_iter().min() {
        panic!("seed {seed} fails; `scripts/simulate {seed}` runs it again");
    }
}

#[test]
fn one_seed_gives_one_run_and_it_has_every_kind_of_business() {
    let [first, again, other] = [17, 17, 18].map(run);
    assert_eq!(first, again);
    assert_ne!(first.digest, other.digest);
    // Which seeds have the rarest kinds changes with any change of timing.
    let mut missing = Vec::from_iter(0..BUSINESSES);
    let has_all = [first, other].into_iter().chain((19..26).map(run)).any(|summary| {
        missing.retain(|&kind| summary.business[kind] == 0);
        missing.is_empty()
    });
    assert!(has_all, "{missing:?}");
}

#[test]
fn it_finds_the_loss_if_answers_do_not_wait_for_the_replica() {
    let bug = |faults: &Faults| faults.answers_do_not_wait.store(true, Relaxed);
    assert!((1..=40).any(|seed| panic::catch_unwind(|| run_with(seed, bug)).is_err()));
}

/// What a run has come to.
#[derive(Debug, PartialEq)]
struct Summary {
    /// Of all that was written to the store and sent to clients.
    digest: u64,
    business: [usize; BUSINESSES],
}

fn run(seed: u64) -> Summary {
    run_with(seed, |_| ())
}

fn run_with(seed: u64, bug: fn(&Faults)) -> Summary {
    static COUNT_PANICS: Once = Once::new();
    COUNT_PANICS.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            PANICS.set(PANICS.get() + 1);
            report(panic);
        }));
    });
    PANICS.set(0);
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let summary = runtime.block_on(simulate(Random::new(seed), bug));
    assert_eq!(PANICS.get(), 0, "a service has panicked");
    summary
}

async fn simulate(mut random: Random, bug: fn(&Faults)) -> Summary {
    let mut cluster = VIRTUAL.start(with_guilds_and(GAME, [market::SCRIPT])).await;
    bug(&cluster.faults);
    let auditor = Arc::new(Mutex::new(Auditor::default()));
    cluster.faults.witness({
        let auditor = Arc::clone(&auditor);
        move |process, batch, numbers| auditor.lock().unwrap().witness(process, batch, numbers)
    });
    let mut actors = Vec::new();
    for index in 0..random.range(3..=6) {
        let place = random.point_in(Rect::around(Vec2::ZERO, 6.0));
        let bag =
            [stack("wood", 20), sword(index as u8)].into_iter().chain(market::starting_wares(index as u8));
        let mut character = at(place.x, place.y).carrying(bag);
        // Above the ground, to fall onto it.
        character.entity.position.as_mut().unwrap().y = 2.0;
        actors.push(Actor::new(cluster.join(character).await, Random::new(random.next_u64())));
    }
    auditor.lock().unwrap().take_stock();

    let mut nemesis = Nemesis::new(Random::new(random.next_u64()), &cluster);
    let mut shop =
        Shop::new(Random::new(random.next_u64()), actors.iter().map(|it| it.player.id()).collect());
    for _ in 0..STORM_TICKS {
        nemesis.tick(&mut cluster);
        shop.tick(&cluster, true);
        actors.iter_mut().for_each(|actor| actor.tick(&cluster, true));
        sleep(TICK).await;
    }
    nemesis.relent(&mut cluster);

    let mut calm_ticks = 0;
    for tick in 0.. {
        assert_eq!(auditor.lock().unwrap().violation(), None);
        assert!(tick < RECOVERY_TICKS + CALM_TICKS, "the cluster has not recovered");
        actors.iter_mut().for_each(|actor| actor.tick(&cluster, false));
        shop.tick(&cluster, false);
        let is_calm = shop.is_settled()
            && actors.iter().all(Actor::is_settled)
            && !auditor.lock().unwrap().has_open_auctions();
        calm_ticks = if is_calm { calm_ticks + 1 } else { 0 };
        if calm_ticks == CALM_TICKS {
            break;
        }
        sleep(TICK).await;
    }

    check_what_players_were_told(&actors, &cluster).await;
    actors.iter().for_each(|actor| assert_eq!(actor.granted(), shop.sold_to(actor.player.id())));
    let mut engravings = Vec::from_iter(actors.iter().flat_map(Actor::engravings));
    engravings.sort();
    assert_eq!(auditor.lock().unwrap().engravings(), engravings);
    cluster.assert_a_clean_audit().await;
    let mut digest = DefaultHasher::new();
    actors.iter().for_each(|actor| actor.player.history(|history| history.messages.hash(&mut digest)));
    let business = std::array::from_fn(|kind| actors.iter().map(|actor| actor.business()[kind]).sum());
    Summary { digest: digest.finish() ^ auditor.lock().unwrap().digest(), business }
}

/// No player is told of all its moves, so it is left to the auditor.
fn is_off_the_books(items: &ItemStack) -> bool {
    items.item == "feather" || market::is_a_ware(items)
}

async fn check_what_players_were_told(actors: &[Actor], cluster: &Cluster) {
    let mut books = Books::default();
    for actor in actors {
        actor.enter_in(&mut books);
        check_replica(&actor.player, cluster).await;
    }
    for (_, entity) in cluster.saved_entities_by_zone().await {
        let id = (&entity.id).try_into().unwrap();
        let stacks =
            |container| entity.slots(container).map(|(_, stack)| stack).filter(|it| !is_off_the_books(it));
        if entity.character.is_some() {
            books.count_bag(id, stacks(names::BAG).chain(stacks(names::WAITING)));
        }
        stacks("ground").for_each(|it| books.count_ground_item(id, &it.item, it.quantity));
    }
    let audit = books.audit(0);
    assert_eq!((audit.lost, audit.duplicated), (0, 0), "items lost, and duplicated");
}
