//! What scripts can do with NPCs.

use marchland_kernel::{
    fields::{self, FieldChanged},
    prelude::*,
    proto::names,
    value::{Field, Value, codec::Packet},
};
use marchland_scripts::{
    Blueprint, ScriptApi,
    scripting::{Holds, Property, Spawnable, Task, api::invalid, kinds},
};
use serde::{Deserialize, Serialize};

use crate::{
    config::NpcKinds,
    mind::{GOAL, Mind},
    reactions, spawning,
};

const GROUP: Field = Field::property("group");

#[derive(Serialize, Deserialize)]
struct SetOn(EntityId);

pub fn install(region: &mut RegionBuilder) {
    let group = region.field(GROUP, |it| {
        Some(u32::from(it.get::<Mind>()?.social.group())).filter(|&it| it != 0).map(Value::from)
    });
    group.writable(|world, entity, value| {
        let group = value.and_then(|it| it.number()).unwrap_or(0.0) as u8;
        world.get_mut::<Mind>(entity).into_iter().for_each(|mut mind| mind.social.set_group(group));
        fields::outdate_cache(world, entity);
    });
    region.script_property(Property::new("group", GROUP, Holds::NumberOrNil(1.0, 255.0), kinds::NPC));
    region.script_property(Property::new("goal", GOAL, Holds::VectorOrNil, kinds::NPC));
    region.listen(|world, FieldChanged { entity, field, .. }| {
        world
            .get_mut::<Mind>(*entity)
            .filter(|_| *field == GOAL)
            .into_iter()
            .for_each(|mut mind| mind.startled = true);
    });

    region.letter("attack", |actor, SetOn(target)| reactions::set_on(actor.world, actor.entity, target));
    region.script_api(|api| {
        api.function(":attack", |context, (entity, target)| {
            context.require_kind(entity, kinds::NPC, "`attack`")?;
            context.order(entity, Task::Letter(Packet::of("attack", &SetOn(context.scope.id(target)))))
        })
    });

    region.listen(spawn);
    region.script_spawnable(Spawnable {
        key: "npc",
        has_quantity: false,
        fields: |game, class, _| {
            let kind = game.tables.get::<NpcKinds>().and_then(|kinds| kinds.get(class));
            let kind = kind.ok_or_else(|| invalid(format!("game.toml has no [npcs.{class}]")))?;
            Ok(vec![(Field::Kind, names::entity_kind(kind.faction.entity_kind()).into())])
        },
    });
}

fn spawn(world: &mut World, Blueprint { new, .. }: &mut Blueprint) {
    if matches!(new.kind, EntityKind::Npc | EntityKind::Enemy | EntityKind::Boss) {
        new.placement.position = world
            .resource::<Terrain>()
            .free_spot(new.placement.position, &spawning::rules_for(world, &new.class));
        spawning::spawn(world, new.clone(), new.placement.position, 0, ());
    }
}
