//! A studio's backend. It sends each order through any gateway, again and again, until one says that it is saved.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use marchland_space::{EntityId, Random};

use crate::support::cluster::Cluster;

struct Sale {
    customer: EntityId,
    wood: u32,
    is_saved: Arc<AtomicBool>,
}

pub struct Shop {
    random: Random,
    customers: Vec<EntityId>,
    sales: Vec<Sale>,
}

impl Shop {
    pub fn new(random: Random, customers: Vec<EntityId>) -> Self {
        Self { random, customers, sales: Vec::new() }
    }

    pub fn tick(&mut self, cluster: &Cluster, is_open: bool) {
        if is_open && self.random.unit() < 0.04 {
            let customer = self.customers[self.random.next_u64() as usize % self.customers.len()];
            self.sales.push(Sale { customer, wood: self.random.range(1..=25), is_saved: Arc::default() });
        }
        for (key, sale) in self.sales.iter().enumerate().filter(|(_, sale)| !sale.is_saved.load(Relaxed)) {
            for operator in cluster.operators().into_iter().filter(|_| self.random.unit() < 0.4) {
                let (customer, wood, is_saved) = (sale.customer, sale.wood, Arc::clone(&sale.is_saved));
                tokio::spawn(async move {
                    let status = operator.grant(customer, &key.to_string(), "wood", wood).await;
                    assert!(matches!(status, 200 | 201 | 503), "a grant has got {status}");
                    is_saved.fetch_or(status < 300, Relaxed);
                });
            }
        }
    }

    pub fn is_settled(&self) -> bool {
        self.sales.iter().all(|sale| sale.is_saved.load(Relaxed))
    }

    pub fn sold_to(&self, customer: EntityId) -> u32 {
        self.sales.iter().filter(|sale| sale.customer == customer).map(|sale| sale.wood).sum()
    }
}
