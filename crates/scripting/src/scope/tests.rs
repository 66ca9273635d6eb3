//! Holds scopes against a model that copies the whole world for each, and coalesces by the documented table.

use std::collections::BTreeMap;

use marchland_space::{Vec2, Vec3};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use smol_str::SmolStr;

use super::*;
use crate::{Fields, Operation, Query, RayHit};

const NAMES: [&str; 3] = ["a", "b", "c"];
const ENTITIES: u8 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
struct World(BTreeMap<EntityId, Fields>);

fn id(number: u8) -> EntityId {
    EntityId::from_bytes([number; 16])
}

/// The host's one declared query.
fn has_a() -> Query {
    Query { every: vec![SmolStr::from("a").into()], ..Query::default() }
}

impl Host for World {
    fn locate(&self, id: EntityId) -> Place {
        self.0.get(&id).map_or(Place::Unknown, |_| Place::Here(id.0.as_bytes()[0].into()))
    }

    fn read(&self, place: Place, field: &Field) -> Option<Value> {
        self.fields(place).get(field).cloned()
    }

    fn fields(&self, place: Place) -> &Fields {
        if let Place::Here(number) = place { &self.0[&id(number as u8)] } else { const { &Fields::new() } }
    }

    fn members(&self, query: Option<usize>) -> Vec<(EntityId, Place)> {
        let members = self
            .0
            .iter()
            .filter(|(_, it)| query.is_none() || has_a().matches(|field| it.get(field).cloned()));
        members.map(|(&id, _)| (id, self.locate(id))).collect()
    }

    fn count_members(&self, query: Option<usize>) -> usize {
        self.members(query).len()
    }

    fn children(&self, _: EntityId) -> Vec<EntityId> {
        Vec::new()
    }

    fn near(&mut self, _: Vec2, _: f32) -> Vec<(EntityId, Place)> {
        Vec::new()
    }

    fn fixtures_near(&self, _: Vec2, _: f32) -> Vec<(EntityId, Place)> {
        Vec::new()
    }

    fn waypoint(&self, _: &str) -> Vec3 {
        Vec3::ZERO
    }

    fn ghosts(&self) -> Vec<(EntityId, Place)> {
        Vec::new()
    }

    fn ground(&self, _: Vec2) -> f32 {
        0.0
    }

    fn knows_all_in(&self, _: marchland_space::Rect) -> bool {
        true
    }

    fn knows_ground(&self, _: Vec2) -> bool {
        true
    }

    fn cast(&self, _: Vec3, _: Vec3) -> Option<RayHit> {
        None
    }

    fn reaches(&self, _: Vec3, _: Vec3) -> bool {
        true
    }

    fn has_room_for_posts(&self) -> bool {
        true
    }

    fn admit(&mut self, _: &Batch) -> Result<(), String> {
        Ok(())
    }
}

impl World {
    /// As a host or an observer would, knowing nothing but the change.
    fn apply(&mut self, change: &Change) {
        let old = self.0.remove(&change.id).unwrap_or_default();
        for edit in &change.edits {
            assert_eq!(old.get(&edit.field), edit.before.as_ref());
        }
        let mut fields = if change.kind == ChangeKind::Update { old } else { Fields::new() };
        for Edit { field, after, .. } in change.edits.iter().cloned() {
            fields.remove(&field);
            fields.extend(after.map(|after| (field, after)));
        }
        self.0.extend((change.kind != ChangeKind::Delete).then_some((change.id, fields)));
    }

    /// Only these values, and only the entities that have any.
    fn narrowed(&self, interest: &[SmolStr]) -> Self {
        let mut narrowed = self.clone();
        let is_wanted = |field: &Field| matches!(field, Field::Value(name) if interest.contains(name));
        narrowed.0.values_mut().for_each(|fields| fields.retain(|field, _| is_wanted(field)));
        narrowed.0.retain(|_, fields| !fields.is_empty());
        narrowed
    }
}

#[derive(Clone, Debug)]
enum Step {
    Insert(u8, Fields),
    Write(u8, Field, Operation),
    Delete(u8),
    Effect(u64),
    Inner { steps: Vec<Step>, succeeds: bool },
}

#[derive(Clone, Default)]
struct Model {
    world: World,
    so_far: BTreeMap<EntityId, ChangeKind>,
    effects: Vec<u64>,
}

impl Model {
    /// Returns whether it is allowed.
    fn write(&mut self, id: EntityId, field: &Field, operation: &Operation) -> bool {
        let Some(fields) = self.world.0.get_mut(&id) else { return false };
        let list = |items: Vec<Value>| Some(Value::List(items.into()));
        let after = match (operation.clone(), fields.get(field).cloned()) {
            (Operation::Set(value), _) => value,
            (Operation::Add(more), None) => Some(Value::Number(more)),
            (Operation::Add(more), Some(Value::Number(number))) => Some(Value::Number(number + more)),
            (Operation::Append(item), None) => list(vec![item]),
            (Operation::Append(item), Some(Value::List(items))) => list([&items[..], &[item]].concat()),
            (Operation::Remove(_), None) => None,
            (Operation::Remove(item), Some(Value::List(items))) => {
                let mut items = items.to_vec();
                items.iter().position(|it| *it == item).map(|index| items.remove(index));
                list(items)
            }
            _ => return false,
        };
        fields.remove(field);
        fields.extend(after.map(|after| (field.clone(), after)));
        self.so_far.entry(id).or_insert(ChangeKind::Update);
        true
    }

    fn delete(&mut self, id: EntityId, existed_before: bool) {
        self.world.0.remove(&id);
        self.so_far.remove(&id);
        self.so_far.extend(existed_before.then_some((id, ChangeKind::Delete)));
    }
}

fn effect(number: u64) -> Effect {
    Effect::Letter("crypt.0.0".parse().unwrap(), marchland_value::codec::Packet::of("number", &number))
}

fn play(steps: &[Step], host: &World, scope: &mut Scope, model: &mut Model) {
    for step in steps {
        // What the host has never had, and the scope has not made, can only be written to by letter.
        let is_known = |number| host.0.contains_key(&id(number)) || model.world.0.contains_key(&id(number));
        match *step {
            Step::Insert(number, ref fields) => {
                let entity = scope.handle(host, id(number));
                scope.insert(host, entity, fields.clone());
                model.world.0.insert(id(number), fields.clone());
                model.so_far.insert(id(number), ChangeKind::Insert);
            }
            Step::Write(number, ref field, ref operation) if is_known(number) => {
                let entity = scope.handle(host, id(number));
                let outcome = scope.write(host, entity, field.clone(), operation.clone());
                assert_eq!(outcome.is_ok(), model.write(id(number), field, operation), "{outcome:?}");
            }
            Step::Delete(number) if is_known(number) => {
                let entity = scope.handle(host, id(number));
                scope.delete(host, entity);
                model.delete(id(number), host.0.contains_key(&id(number)));
            }
            Step::Effect(number) => {
                scope.queue(effect(number));
                model.effects.push(number);
            }
            Step::Inner { ref steps, succeeds } => {
                let (mark, before) = (scope.begin(), model.clone());
                play(steps, host, scope, model);
                if succeeds {
                    scope.commit(mark);
                } else {
                    scope.roll_back(mark);
                    *model = before;
                }
            }
            Step::Write(..) | Step::Delete(_) => {}
        }
        assert_reads_agree(host, scope, &model.world);
    }
}

fn assert_reads_agree(host: &World, scope: &mut Scope, expected: &World) {
    let mut seen = World::default();
    for entity in scope.all(host, &Query::default(), None) {
        seen.0.insert(scope.id(entity), scope.fields(host, entity).into_iter().collect());
    }
    assert_eq!(&seen, expected);
    let members = scope.all(host, &has_a(), Some(0)).into_iter().map(|entity| scope.id(entity));
    assert_eq!(
        Vec::from_iter(members),
        Vec::from_iter(expected.members(Some(0)).into_iter().map(|(id, _)| id))
    );
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let number = || (0..3u32).prop_map(Value::from);
    let value =
        || prop_oneof![number(), prop::collection::vec(number(), 0..3).prop_map(|it| Value::List(it.into()))];
    let field = || prop::sample::select(&NAMES[..]).prop_map(|name| Field::Value(name.into()));
    let operation = prop_oneof![
        prop::option::of(value()).prop_map(Operation::Set),
        (-1..=1i32).prop_map(|more| Operation::Add(more.into())),
        number().prop_map(Operation::Append),
        number().prop_map(Operation::Remove),
    ];
    let step = prop_oneof![
        2 => (0..ENTITIES, prop::collection::btree_map(field(), value(), 0..3)).prop_map(|(it, fields)| Step::Insert(it, fields)),
        6 => (0..ENTITIES, field(), operation).prop_map(|(it, field, operation)| Step::Write(it, field, operation)),
        2 => (0..ENTITIES).prop_map(Step::Delete),
        1 => any::<u64>().prop_map(Step::Effect),
    ];
    let nested = step.prop_recursive(3, 24, 6, |step| {
        (prop::collection::vec(step, 0..6), any::<bool>())
            .prop_map(|(steps, succeeds)| Step::Inner { steps, succeeds })
    });
    prop::collection::vec(nested, 0..10)
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn scopes_agree_with_the_model_and_their_batches_rebuild_a_replica(
        jobs in prop::collection::vec(steps(), 1..6),
        snapshot_after in 0..3usize,
    ) {
        let (mut host, mut scope, mut replica) = (World::default(), Scope::default(), None::<World>);
        let interest = ["a".into(), "b".into()];
        for (number, steps) in jobs.iter().enumerate() {
            if number == snapshot_after {
                replica = Some(host.narrowed(&interest));
            }
            let mut model = Model { world: host.clone(), ..Model::default() };
            play(steps, &host, &mut scope, &mut model);
            let batch = scope.finish();

            // Writes that cancel out are no change.
            model.so_far.retain(|id, kind| *kind != ChangeKind::Update || host.0[id] != model.world.0[id]);
            prop_assert_eq!(batch.changes.len(), model.so_far.len());
            prop_assert_eq!(BTreeMap::from_iter(batch.changes.iter().map(|it| (it.id, it.kind))), model.so_far);
            prop_assert_eq!(batch.effects, Vec::from_iter(model.effects.into_iter().map(effect)));
            batch.changes.iter().for_each(|change| host.apply(change));
            prop_assert_eq!(&host, &model.world);

            if let Some(replica) = &mut replica {
                batch.changes.iter().filter_map(|it| it.filtered(&interest)).for_each(|it| replica.apply(&it));
                prop_assert_eq!(replica.narrowed(&interest), host.narrowed(&interest));
            }
        }
    }
}
