use marchland_clock::Time;
use marchland_cluster_proto::Ownership;
use marchland_space::Random;

use super::*;

const NOW: Time = Time::from_micros(100_000_000);

fn region(x: usize) -> RegionId {
    format!("overworld.{x}.0").parse().unwrap()
}

/// Each region is its owner and its cost. An owner that is not among `nodes` has no lease.
fn survey(nodes: &[&str], regions: &[(&str, u64)]) -> Survey {
    let lease = |node: &str| Lease {
        renewed_at_micros: NOW.micros(),
        capacity: 99,
        tick_micros: regions.iter().filter(|(owner, _)| *owner == node).map(|(_, cost)| cost).sum(),
        ..Lease::default()
    };
    let owners = regions.iter().map(|(node, _)| Ownership { node: node.to_string(), ..Ownership::default() });
    Survey {
        time: NOW,
        leases: nodes.iter().map(|&node| (node.into(), lease(node))).collect(),
        region_counts: regions
            .iter()
            .map(|&(node, _)| (node.into(), regions.iter().filter(|it| it.0 == node).count() as u64))
            .collect(),
        owners: (0..).map(region).zip(owners).collect(),
        awake: (0..regions.len()).map(region).collect(),
        ..Survey::default()
    }
}

fn assigned(survey: &Survey) -> String {
    assign(survey).map(|(_, node)| node.as_str()).collect()
}

/// Lets each node shed in turn, with every cost off by up to `noise`, and returns how many moves that made.
fn rebalance(nodes: &[&'static str], regions: &mut [(&'static str, u64)], noise: f32) -> usize {
    let (mut random, mut moves) = (Random::new(1), 0);
    for &node in nodes.iter().cycle().take(3000) {
        let noisy = regions
            .iter()
            .map(|&(owner, cost)| (owner, (cost as f32 * random.between(1.0 - noise, 1.0 + noise)) as u64));
        let noisy = Vec::from_iter(noisy);
        let own = noisy.iter().enumerate().filter(|(_, it)| it.0 == node).map(|(x, it)| (region(x), it.1));
        if let Some((moved, to)) = Loads::of(&survey(nodes, &noisy)).shed(&node.into(), own) {
            regions[moved.x as usize].0 = nodes.iter().find(|node| **node == to).unwrap();
            moves += 1;
        }
    }
    moves
}

#[test]
fn unowned_regions_go_to_the_node_whose_ticks_cost_least() {
    assert_eq!(
        assigned(&survey(&["a", "b"], &[("a", 0), ("a", 0), ("-", 0), ("-", 0), ("-", 0), ("-", 0)])),
        "aabbab"
    );
    assert_eq!(
        assigned(&survey(&["a", "b"], &[("a", 9000), ("b", 10), ("b", 10), ("-", 0), ("-", 0)])),
        "abbbb"
    );
}

#[test]
fn full_and_doubtful_nodes_keep_what_they_have_and_get_nothing_new() {
    let mut survey = survey(&["d", "f", "s"], &[("f", 0), ("d", 0), ("-", 0), ("-", 0), ("-", 0)]);
    survey.leases.get_mut("f").unwrap().capacity = 1;
    survey.leases.get_mut("s").unwrap().capacity = 2;
    survey.leases.get_mut("d").unwrap().renewed_at_micros -= 1_500_000;
    assert_eq!(assigned(&survey), "fdss");
}

#[test]
fn a_node_with_a_hot_region_sheds_all_the_others() {
    let mut regions = [("a", 40_000), ("a", 3000), ("a", 2000), ("a", 500), ("b", 1000)];
    assert_eq!(rebalance(&["a", "b"], &mut regions, 0.1), 3);
    assert_eq!(regions.map(|(node, _)| node), ["a", "b", "b", "b", "b"]);
}

#[test]
fn new_nodes_get_their_share_and_noise_then_moves_nothing() {
    for count in [2, 3, 7, 12, 31] {
        let mut regions = vec![("a", 1000); count];
        let moves = rebalance(&["a", "b", "c"], &mut regions, 0.1);
        let shares = ["a", "b", "c"].map(|node| regions.iter().filter(|it| it.0 == node).count());
        assert_eq!(moves, count - shares[0], "no region moved twice");
        assert!(shares[0] <= (count / 3 + 1) * 4 / 3, "{shares:?}");
    }
}
