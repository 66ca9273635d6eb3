//! Any entity, and shared records.

use std::collections::BTreeMap;

use axum::{Json, extract::State, http::StatusCode};
use base64::{Engine, prelude::BASE64_STANDARD};
use marchland_cluster_proto::{
    EntityRecord, KeeperKind, Letter, Removal, letter::Body, names, probe::Question, stock::is_shared_record,
};
use marchland_game::{Game, shared};
use marchland_protocol::{EntityKind, ItemStack};
use marchland_space::{EntityId, RegionId};
use marchland_value::codec;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, regions};
use crate::{
    Admin, Answer, Api,
    extract::{self, Path, Query},
    refusal::Refusal,
    shapes::{self, Position, Stack, plain},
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
    /// By slot.
    #[serde(default)]
    pub equipment: BTreeMap<String, Stack>,
    pub trade: Option<Trade>,
    /// What scripts have set, under names such as `value:score`, `tag:boss` and `timer:respawn`.
    pub fields: BTreeMap<String, serde_json::Value>,
    /// Plugins' components, by name. One that is no JSON is a text of its bytes in base64.
    #[serde(default)]
    pub components: BTreeMap<String, serde_json::Value>,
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

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Page {
    /// From 1 to 10,000, and by default 100.
    limit: Option<usize>,
    /// From the page before.
    after: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Records {
    /// By key.
    pub records: Vec<RecordKey>,
    /// Present if there are more.
    pub after: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RecordKey {
    pub id: String,
    pub key: String,
}

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(inspect_entity, remove_entity))
        .routes(routes!(list_records))
        .routes(routes!(inspect_record))
}

/// An entity of a region that is awake, an offline character, or a shared record
#[utoipa::path(get, path = "/entities/{id}", tag = "entities", params(("id" = String, Path)),
    responses((status = OK, description = "As it is now", body = Entity)))]
async fn inspect_entity(State(admin): Api, Path(id): Path<String>) -> Answer<Json<Entity>> {
    let id = extract::id("id", &id)?;
    if let Some(record) = admin.store.at_rest(id).await? {
        return Ok(Json(describe(record, None, &admin.game())));
    }
    let absent = || Refusal::not_found("id", format!("no region that is awake has an entity {id}"));
    let (region, record) = find_awake(&admin, id).await?.ok_or_else(absent)?;
    Ok(Json(describe(record, Some(region), &admin.game())))
}

/// Remove any entity, wherever it is
///
/// What it holds falls to the ground. A ground item, a shared record and a character take their items with them.
#[utoipa::path(delete, path = "/entities/{id}", tag = "entities", params(("id" = String, Path)),
    responses((status = ACCEPTED, description = "The order is saved, and will reach it")))]
async fn remove_entity(State(admin): Api, Path(id): Path<String>) -> Answer<StatusCode> {
    let id = extract::id("id", &id)?;
    let posted = if let Some(character) = admin.store.stored_character(id).await? {
        admin.store.remove_character(&character.account_id, id).await?
    } else {
        let region = region_of(&admin, id)
            .await?
            .ok_or_else(|| Refusal::not_found("id", format!("there is no entity {id}")))?;
        let letter = Letter::to_character(id, Body::Removal(Removal {}));
        admin.store.send_letter(region, Letter { by_sight: shared::home_of(id).is_none(), ..letter }).await?
    };
    tracing::info!(entity = %id, "an operator removes an entity");
    admin.send_copies(posted);
    Ok(StatusCode::ACCEPTED)
}

async fn region_of(admin: &Admin, id: EntityId) -> Answer<Option<RegionId>> {
    if let Some(home) = shared::home_of(id) {
        return Ok(admin.store.at_rest(id).await?.map(|_| home));
    }
    let mut region = find_awake(admin, id).await?.map(|(region, _)| region);
    if region.is_none() {
        admin
            .versions
            .store
            .each_entity(|it| region = region.or(it.region.filter(|_| it.record.id == id.0.as_bytes()[..])))
            .await?;
    }
    // What else is there holds records' collections.
    Ok(region.filter(|it| !shared::is_their_zone(it.zone)))
}

async fn find_awake(admin: &Admin, id: EntityId) -> Answer<Option<(RegionId, EntityRecord)>> {
    let survey = admin.store.survey().await?;
    let running =
        Vec::from_iter(survey.awake.iter().copied().filter(|&it| regions::owner(&survey, it).is_some()));
    let answers = admin.probe_all::<EntityRecord>(&running, Question::Find(id.into())).await?;
    Ok(answers.into_iter().find(|(_, record)| !record.id.is_empty()))
}

/// The shared records of one kind
#[utoipa::path(get, path = "/records/{kind}", tag = "entities", params(("kind" = String, Path), Page),
    responses((status = OK, description = "One page", body = Records)))]
async fn list_records(
    State(admin): Api,
    Path(kind): Path<String>,
    Query(page): Query<Page>,
) -> Answer<Json<Records>> {
    let limit = extract::within("limit", page.limit.unwrap_or(100), 1..=10_000)?;
    let mut rest = admin.store.record_keys(&kind, page.after.as_deref(), limit + 1).await?.into_iter();
    let records =
        Vec::from_iter(rest.by_ref().take(limit).map(|(key, id)| RecordKey { id: id.to_string(), key }));
    Ok(Json(Records { after: rest.next().and(records.last()).map(|last| last.key.clone()), records }))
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
    record.map(|record| Json(describe(record, None, &admin.game()))).ok_or_else(absent)
}

/// The API has fields of its own for these components of the built-in plugins.
#[derive(Deserialize)]
struct Resources {
    mana: f32,
    energy: f32,
}

#[derive(Deserialize)]
struct Trading {
    id: EntityId,
    partner: EntityId,
    partner_name: String,
    own: Offer,
    theirs: Option<Offer>,
    pledged: bool,
}

#[derive(Default, Deserialize)]
struct Offer {
    items: Vec<ItemStack>,
}

/// With the ids that it will have once it has loaded.
pub(super) fn describe(mut record: EntityRecord, region: Option<RegionId>, game: &Game) -> Entity {
    let held = record.containers.values_mut().flat_map(|it| it.slots.values_mut());
    held.for_each(|stack| game.renames.apply("items", &mut stack.item));
    record.character.is_some().then(|| game.renames.apply("classes", &mut record.class));
    let stacks = |offer: Offer| offer.items.iter().map(Stack::from).collect();
    let bags =
        record.containers.iter().filter(|(name, it)| *name == names::BAG || it.kind() == KeeperKind::Ground);
    let (is_shared, resources) = (is_shared_record(&record.id), component::<Resources>(&record, "resources"));
    let kind = match record.kind() {
        _ if is_shared => "record",
        EntityKind::Enemy | EntityKind::Boss => "npc",
        kind => names::entity_kind(kind),
    };
    Entity {
        id: shapes::id(&record.id),
        kind: kind.into(),
        region: region.map(|region| region.to_string()),
        position: record.position.filter(|_| !is_shared).map(Position::from),
        health: component(&record, "health"),
        mana: resources.as_ref().map(|it| it.mana),
        energy: resources.map(|it| it.energy),
        equipment: record.equipment().map(|(slot, stack)| (slot.into(), stack.into())).collect(),
        bag: bags
            .flat_map(|(_, it)| &it.slots)
            .map(|(&slot, stack)| Slot { slot, stack: stack.into() })
            .collect(),
        waiting: record.slots(names::WAITING).map(|(_, stack)| stack.into()).collect(),
        trade: component(&record, "trade").map(|trade: Trading| Trade {
            id: trade.id.to_string(),
            partner: trade.partner.to_string(),
            partner_name: trade.partner_name,
            own: stacks(trade.own),
            theirs: stacks(trade.theirs.unwrap_or_default()),
            settling: trade.pledged,
        }),
        fields: record.fields.iter().map(|(name, value)| (name.clone(), plain(value))).collect(),
        components: record
            .components
            .iter()
            .map(|(name, bytes)| (name.clone(), plain_component(bytes)))
            .collect(),
        class: record.class,
        name: record.name,
    }
}

fn component<T: DeserializeOwned>(record: &EntityRecord, name: &str) -> Option<T> {
    codec::decode(record.components.get(name)?).ok()
}

fn plain_component(bytes: &[u8]) -> serde_json::Value {
    let value = codec::decode::<Option<marchland_value::Value>>(bytes);
    value.map_or_else(
        |_| json!(BASE64_STANDARD.encode(bytes)),
        |value| json!(value.map(|it| plain(&it.to_message()))),
    )
}
