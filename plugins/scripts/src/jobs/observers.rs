//! Tells observers what has become of the values that they care for.

use marchland_kernel::{
    fields::StoredFields,
    prelude::*,
    value::{Field, Value},
};
use marchland_scripting::{Change, ChangeKind, Edit, Job, Place};

use super::run;
use crate::state::declared;

/// A script has destroyed it, so observers hear of that with the script's batch.
#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct Observed;

/// For each observer that has any.
pub struct News(Vec<(usize, Vec<Change>)>);

impl News {
    pub fn of(world: &World, changes: &[Change]) -> Self {
        let wanted = |interest| Vec::from_iter(changes.iter().filter_map(|change| change.filtered(interest)));
        Self(declared(world).interests().map(wanted).enumerate().filter(|(_, it)| !it.is_empty()).collect())
    }

    pub fn tell(self, world: &mut World) {
        self.0.into_iter().for_each(|(number, changes)| drop(run(world, Job::Observer(number, &changes))));
    }
}

/// For one that a plugin destroys, such as a corpse or an item that is picked up.
pub fn tell_of_removal(world: &mut World, id: EntityId, entity: Entity) {
    let removal = |(field, value): (&Field, &Value)| Edit {
        field: field.clone(),
        before: Some(value.clone()),
        after: None,
    };
    if !world.entity(entity).contains::<Observed>() {
        let edits = StoredFields::of(world.entity(entity)).all().iter().map(removal).collect();
        let change = Change { id, place: Place::Here(entity.to_bits()), kind: ChangeKind::Delete, edits };
        News::of(world, &[change]).tell(world);
    }
}
