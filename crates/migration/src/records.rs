use std::collections::BTreeMap;

use marchland_cluster_proto::Record;

use crate::{
    entities, letters,
    parts::{Encoded, entrance, ids, slot, vacancy},
    v1,
};

pub fn convert(
    v1::Record { entities, held, seeded, vacancies, gates, instance, forwardings, .. }: v1::Record,
) -> Record {
    let mut resources = Encoded::default();
    if !seeded.is_empty() || !vacancies.is_empty() {
        let seeded = BTreeMap::from_iter(seeded.into_iter().map(|next| (next.spawner.clone(), slot(next))));
        resources.add(
            "spawners",
            fields! { seeded, vacancies: Vec::from_iter(vacancies.into_iter().map(vacancy)) },
        );
    }
    let party = |(slot, v1::Party { members, gathers_until_millis, sent })| {
        (slot, fields! { members: ids(&members), gathers_until_millis, sent })
    };
    let gates = BTreeMap::from_iter(
        gates
            .into_iter()
            .map(|(portal, gate)| (portal, BTreeMap::from_iter(gate.parties.into_iter().map(party)))),
    );
    resources.add_some("gates", (!gates.is_empty()).then_some(gates));
    if let Some(v1::InstanceRecord { entrance: first, admitted, empty_for, absent, is_closing }) = instance {
        resources.add(
            "instance",
            fields! { entrance: first.map(entrance), admitted, empty_for, absent: ids(&absent), is_closing },
        );
    }
    Record {
        held: held.into_iter().map(letters::convert).collect(),
        resources: resources.0,
        forwardings,
        ..Record::of(entities.into_iter().map(entities::convert).collect())
    }
}
