//! Decides what goes wrong, and when.

use std::{sync::Arc, time::Duration};

use marchland_space::Random;

use crate::support::{
    cluster::{Cluster, Service},
    faults::{Fate, Trouble},
};

type Repair = Box<dyn FnOnce(&mut Cluster)>;

pub struct Nemesis {
    random: Random,
    /// With the ticks until each is due.
    repairs: Vec<(u32, Repair)>,
}

impl Nemesis {
    /// From now on, a share of all messages and writes goes wrong. The share differs from seed to seed.
    pub fn new(mut random: Random, cluster: &Cluster) -> Self {
        let mut fates = |most| {
            let (share, mut random) = (random.between(0.0, most), Random::new(random.next_u64()));
            move || {
                // Mostly within a tick or two, and now and then longer than a lease.
                let delay = Duration::from_secs_f32(random.unit().powi(6) * 3.0 + 0.001);
                match (random.unit() < share, random.range(0..=3)) {
                    (false, _) => Fate::Deliver,
                    (true, 0) => Fate::Lose,
                    (true, 1) => Fate::Repeat,
                    (true, 2) => Fate::Linger(delay),
                    (true, _) => Fate::Delay(delay),
                }
            }
        };
        let (mut of_messages, mut of_writes) = (fates(0.25), fates(0.25));
        cluster.faults.on_bus(move |_, _| of_messages());
        cluster.faults.on_writes(move |_| of_writes());
        Self { random, repairs: Vec::new() }
    }

    pub fn tick(&mut self, cluster: &mut Cluster) {
        self.repairs.iter_mut().for_each(|(ticks, _)| *ticks -= 1);
        self.repairs.extract_if(.., |(ticks, _)| *ticks == 0).for_each(|(_, repair)| repair(cluster));
        if self.random.unit() < 0.06 {
            let repair = self.strike(cluster);
            self.repairs.push((self.random.range(1..=50), repair));
        }
    }

    pub fn relent(self, cluster: &mut Cluster) {
        self.repairs.into_iter().for_each(|(_, repair)| repair(cluster));
        cluster.faults.clear();
    }

    fn strike(&mut self, cluster: &mut Cluster) -> Repair {
        let service = if self.random.unit() < 0.7 { Service::Zone } else { Service::Gateway };
        let candidates = cluster.running(service);
        let Some(&victim) =
            candidates.get(self.random.range(0..=candidates.len().max(1) as u32 - 1) as usize)
        else {
            return Box::new(|_| {});
        };
        let everyone = [cluster.running(Service::Zone), cluster.running(Service::Gateway)].concat();
        let (fine, skew) = (Trouble::default(), i64::from(self.random.range(0..=1600)) - 800);
        let (victims, trouble) = match self.random.range(0..=18) {
            kind @ 0..=3 => {
                if kind < 2 {
                    cluster.crash(victim)
                } else {
                    cluster.stop(victim)
                }
                return Box::new(move |cluster| _ = cluster.start(service));
            }
            4 => {
                cluster.faults.set_physics_down(true);
                return Box::new(|cluster| cluster.faults.set_physics_down(false));
            }
            5 | 6 => (vec![victim], Trouble { paused: true, ..fine }),
            7 => (vec![victim], Trouble { cut_from_bus: true, ..fine }),
            8 => (vec![victim], Trouble { cut_from_store: true, ..fine }),
            9 => (vec![victim], Trouble { clock_skew_millis: skew, ..fine }),
            10 => (everyone, Trouble { cut_from_bus: true, ..fine }),
            11 => (everyone, Trouble { cut_from_store: true, ..fine }),
            12 => (vec![victim], Trouble { refused_writes: true, ..fine }),
            13 => (everyone, Trouble { refused_writes: true, ..fine }),
            14 => {
                cluster.faults.hang_regions(self.random.range(1..=3));
                return Box::new(|_| {});
            }
            15 => {
                cluster.faults.step_the_stores_clock((self.random.unit().powi(3) * -3_600_000.0) as i64);
                return Box::new(|_| {});
            }
            16 | 17 => {
                cluster.faults.replica.lock().unwrap().lag =
                    Duration::from_millis(self.random.range(5..=600).into());
                return Box::new(|cluster| cluster.faults.replica.lock().unwrap().take_over(&*cluster.store));
            }
            _ => {
                cluster.faults.set_physics_delay(Duration::from_millis(self.random.range(10..=300).into()));
                return Box::new(|cluster| cluster.faults.set_physics_delay(Duration::ZERO));
            }
        };
        let wires = Vec::from_iter(victims.into_iter().map(|process| Arc::clone(cluster.wire(process))));
        wires.iter().for_each(|wire| wire.set(trouble));
        Box::new(move |_| wires.iter().for_each(|wire| wire.set(fine)))
    }
}
