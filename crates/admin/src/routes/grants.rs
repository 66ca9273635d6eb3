//! Giving items, once for each key.

use axum::{Json, extract::State, http::StatusCode};
use marchland_cluster_proto::{self as cluster, GrantReceipt};
use marchland_durability::StoredCharacter;
use marchland_game::Game;
use marchland_protocol::ItemStack;
use marchland_space::EntityId;
use marchland_telemetry::{Parent, Traced, span};
use serde::{Deserialize, Serialize};
use tracing::Instrument;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, players::whereabouts};
use crate::{
    Answer, Api,
    extract::{self, Body, Path},
    refusal::Refusal,
    shapes,
};

const MAX_TEXT_CHARS: usize = 200;
const MAX_STACKS: u32 = 100;
/// What waits is saved with its character, and crosses borders with it.
const MAX_WAITING_STACKS: usize = 256;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    /// The idempotency key, such as the id of a purchase: 1 to 200 characters. It grants once, for good.
    pub key: String,
    /// At most 100 stacks in all.
    pub items: Vec<Amount>,
    /// For the ledger.
    #[serde(default)]
    pub note: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Amount {
    pub item: String,
    pub quantity: u32,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    pub key: String,
    /// The character's id.
    pub player: String,
    pub items: Vec<Amount>,
    pub note: String,
    pub at: String,
    /// An earlier request has made the grant, and this one has changed nothing.
    pub repeated: bool,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(grant_items))
}

/// Give items to a character, online or not
///
/// What does not fit waits for room in the bag. If no answer comes, or a 5xx, send the same request again.
#[utoipa::path(post, path = "/players/{player}/grants", tag = "players", params(("player" = String, Path)), request_body = Grant,
    responses(
        (status = CREATED, description = "It is saved, and will arrive once", body = Receipt),
        (status = OK, description = "This key has granted just this already", body = Receipt),
    ))]
async fn grant_items(
    State(admin): Api,
    Path(player): Path<String>,
    Body(asked): Body<Grant>,
) -> Answer<(StatusCode, Json<Receipt>)> {
    extract::text("key", &asked.key, 1..=MAX_TEXT_CHARS)?;
    extract::text("note", &asked.note, 0..=MAX_TEXT_CHARS)?;
    let items = asked.items.into_iter().map(|Amount { item, quantity }| ItemStack {
        item,
        quantity,
        ..ItemStack::default()
    });
    let grant = cluster::Grant { key: asked.key, items: items.collect(), note: asked.note };
    loop {
        // A repeat gets the same answer whatever has become of the game since, or of a character that is given by id.
        if let Some(receipt) = admin.store.receipt(&grant.key).await? {
            return repeat(receipt, admin.character_id(&player).await?, &grant);
        }
        let stored = admin.stored_character(&player).await?;
        check_items(&grant.items, &admin.game()).and_then(|()| check_room(&stored))?;
        let span = span!(Parent::Rationed, "grant", marchland.player = %stored.id);
        let granting = admin.store.grant(whereabouts(&stored)?, grant.clone(), span.trace());
        if let Some((receipt, posted)) = granting.instrument(span).await? {
            let items = Vec::from_iter(grant.items.iter().map(|it| format!("{} {}", it.quantity, it.item)))
                .join(", ");
            tracing::info!(player = %stored.id, key = grant.key, items, "an operator has granted items");
            admin.send_copies(posted);
            return Ok((StatusCode::CREATED, Json(describe(receipt, false))));
        }
    }
}

fn repeat(
    receipt: GrantReceipt,
    character: Option<EntityId>,
    grant: &cluster::Grant,
) -> Answer<(StatusCode, Json<Receipt>)> {
    let has_same_items = receipt.grant.as_ref().is_some_and(|earlier| earlier.items == grant.items);
    if !has_same_items || EntityId::try_from(&receipt.character).ok() != character {
        let message = format!(
            "that key has granted other items, or to another character, at {}",
            shapes::time(receipt.at_millis)
        );
        return Err(Refusal::conflict("KEY_REUSED", message).about("key"));
    }
    Ok((StatusCode::OK, Json(describe(receipt, true))))
}

fn check_items(items: &[ItemStack], game: &Game) -> Answer<()> {
    let mut stacks = 0u64;
    for (index, ItemStack { item, quantity, .. }) in items.iter().enumerate() {
        let kind = extract::item(&format!("items[{index}].item"), item, game)?;
        extract::within(
            &format!("items[{index}].quantity"),
            *quantity,
            1..=kind.max_stack.saturating_mul(MAX_STACKS),
        )?;
        stacks += u64::from(quantity.div_ceil(kind.max_stack));
    }
    let complaint = || {
        Refusal::invalid("items", format!("a grant has from 1 to {MAX_STACKS} stacks, and this has {stacks}"))
    };
    (1..=MAX_STACKS.into()).contains(&stacks).then_some(()).ok_or_else(complaint)
}

fn check_room(stored: &StoredCharacter) -> Answer<()> {
    let waiting = stored.record.as_ref().map_or(0, |record| record.slots(cluster::names::WAITING).count());
    let message = format!("{waiting} stacks wait for room in that character's bag already");
    (waiting < MAX_WAITING_STACKS).then_some(()).ok_or_else(|| Refusal::conflict("TOO_MUCH_WAITING", message))
}

pub(super) fn describe(receipt: GrantReceipt, repeated: bool) -> Receipt {
    let cluster::Grant { key, items, note } = receipt.grant.unwrap_or_default();
    let items = items.into_iter().map(|ItemStack { item, quantity, .. }| Amount { item, quantity }).collect();
    Receipt {
        key,
        player: shapes::id(&receipt.character),
        items,
        note,
        at: shapes::time(receipt.at_millis),
        repeated,
    }
}
