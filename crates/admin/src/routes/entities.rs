//! Any entity, and shared records.

use std::collections::BTreeMap;

use axum::{Json, extract::State};
use marchland_cluster_proto::{EntityRecord, entity_record::Role, probe::Question, stock::is_shared_record};
use marchland_game::shared;
use marchland_protocol::{Value, value::Kind};
use marchland_space::RegionId;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, regions};
use crate::{
    Answer, Api,
    extract::{self, Path},
    refusal::Refusal,
    shapes::{self, Position, Stack},
};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Entity {
    pub id: String,
    /// `player`, `npc`, `ground_item`, `object`, `body`, `projectile`, `prop` or `record`.
    pub kind: String,
    /// Its type in the game. Of a shared record, its kind.
    pub class: String,
    /// Of a player. Of a shared record, its key.
    pub name: String,
    pub region: Option<String>,
    pub position: Option<Position>,
    /// Of a player or an NPC.
    pub health: Option<f32>,
    pub mana: Option<f32>,
    pub energy: Option<f32>,
    /// The slots that are not empty. A ground item has its stack in slot 0.
    pub bag: Vec<Slot>,
    /// What waits for room in the bag.
    pub waiting: Vec<Stack>,
    pub trade: Option<Trade>,
    /// What scripts have set, under names such as `value:score`, `tag:boss` and `timer:respawn`.
    pub fields: BTreeMap<String, serde_json::Value>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Slot {
    pub slot: u32,
    #[serde(flatten)]
    pub stack: Stack,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Trade {
    pub id: String,
    pub partner: String,
    pub partner_name: String,
    pub own: Vec<Stack>,
    pub theirs: Vec<Stack>,
    /// Both have confirmed, and its own offer has been sent.
    pub settling: bool,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(inspect_entity)).routes(routes!(inspect_record))
}

/// An entity of a region that is awake, an offline character, or a shared record
#[utoipa::path(get, path = "/entities/{id}", tag = "entities", params(("id" = String, Path)),
    responses((status = OK, description = "As it is now", body = Entity)))]
async fn inspect_entity(State(admin): Api, Path(id): Path<String>) -> Answer<Json<Entity>> {
    let id = extract::id("id", &id)?;
    if let Some(record) = admin.store.at_rest(id).await? {
        return Ok(Json(describe(record, None)));
    }
    let survey = admin.store.survey(&[]).await?;
    let running =
        Vec::from_iter(survey.awake.iter().copied().filter(|&it| regions::owner(&survey, it).is_some()));
    let answers = admin.probe_all::<EntityRecord>(&running, Question::Find(id.into())).await?;
    let found = answers.into_iter().find(|(_, record)| !record.id.is_empty());
    let absent = || Refusal::not_found("id", format!("no region that is awake has an entity {id}"));
    found.map(|(region, record)| Json(describe(record, Some(region)))).ok_or_else(absent)
}

/// A shared record, such as a guild
#[utoipa::path(get, path = "/records/{kind}/{key}", tag = "entities", params(("kind" = String, Path), ("key" = String, Path)),
    responses((status = OK, description = "As last saved", body = Entity)))]
async fn inspect_record(
    State(admin): Api,
    Path((kind, key)): Path<(String, String)>,
) -> Answer<Json<Entity>> {
    let record = admin.store.at_rest(shared::id_of(&kind, &key)).await?;
    let absent = || Refusal::not_found("key", format!("no record of the kind {kind:?} has the key {key:?}"));
    record.map(|record| Json(describe(record, None))).ok_or_else(absent)
}

pub(super) fn describe(record: EntityRecord, region: Option<RegionId>) -> Entity {
    let stacks = |stacks: &[_]| Vec::from_iter(stacks.iter().map(Stack::from));
    let inventory = record.inventory.unwrap_or_default();
    let slots = inventory
        .slots
        .iter()
        .filter_map(|it| Some(Slot { slot: it.index, stack: it.stack.as_ref()?.into() }));
    let mut entity = Entity {
        id: shapes::id(&record.id),
        kind: String::new(),
        class: String::new(),
        name: String::new(),
        region: region.map(|region| region.to_string()),
        position: record.position.map(Position::from),
        health: record.motion.map(|_| record.health),
        mana: None,
        energy: None,
        bag: slots.collect(),
        waiting: stacks(&inventory.waiting),
        trade: None,
        fields: record.fields.iter().map(|(name, value)| (name.clone(), plain(value))).collect(),
    };
    let (kind, class) = match record.role {
        Some(Role::Character(character)) => {
            (entity.name, entity.mana, entity.energy) =
                (character.name, Some(character.mana), Some(character.energy));
            entity.trade = character.trade.map(|trade| Trade {
                id: shapes::id(&trade.id),
                partner: shapes::id(&trade.partner),
                partner_name: trade.partner_name,
                own: stacks(&trade.own.unwrap_or_default().items),
                theirs: stacks(&trade.theirs.unwrap_or_default().items),
                settling: trade.pledged,
            });
            ("player", character.class)
        }
        Some(Role::GroundItem(item)) => {
            let stack = item.stack.unwrap_or_default();
            entity.bag.push(Slot { slot: 0, stack: (&stack).into() });
            ("ground_item", stack.item)
        }
        Some(Role::Prop(prop)) if is_shared_record(&record.id) => {
            (entity.name, entity.position) = (prop.key, None);
            ("record", prop.class)
        }
        Some(Role::Prop(prop)) => ("prop", prop.class),
        Some(Role::Npc(npc)) => ("npc", npc.archetype),
        Some(Role::Body(body)) => ("body", body.kind),
        Some(Role::Projectile(projectile)) => ("projectile", projectile.asset),
        Some(Role::Object(_)) | None => ("object", String::new()),
    };
    Entity { kind: kind.into(), class, ..entity }
}

/// An entity becomes its id.
fn plain(value: &Value) -> serde_json::Value {
    match &value.kind {
        None => json!(null),
        Some(Kind::Boolean(boolean)) => json!(boolean),
        Some(Kind::Number(number)) => json!(number),
        Some(Kind::Text(text)) => json!(text),
        Some(Kind::Vector(it)) => json!({ "x": it.x, "y": it.y, "z": it.z }),
        Some(Kind::Entity(id)) => json!(shapes::id(id)),
        Some(Kind::List(list)) => list.items.iter().map(plain).collect(),
        Some(Kind::Table(table)) => table.fields.iter().map(|(key, it)| (key.clone(), plain(it))).collect(),
    }
}
