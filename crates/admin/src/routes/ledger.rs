//! Where items have been, and whether they add up.

use std::collections::BTreeMap;

use axum::{Json, extract::State};
use marchland_cluster_proto::{KeeperKind, LedgerLine};
use marchland_durability::{self as durability, HistoryQuery};
use marchland_space::EntityId;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::{
    Admin, Answer, Api,
    extract::{self, Path, Query},
    shapes::{self, Keeper, Stack},
};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Page {
    /// Only lines about this type of item.
    item: Option<String>,
    /// About how many lines: from 1 to 1,000, and by default 50.
    limit: Option<usize>,
    /// From the page before.
    before: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct History {
    /// The latest is first.
    pub lines: Vec<Line>,
    /// Present if there may be older ones.
    pub before: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Line {
    pub at: String,
    pub tick: u64,
    pub region: String,
    #[serde(flatten)]
    pub items: Stack,
    /// Null if they were made.
    pub from: Option<Keeper>,
    /// Null if they were destroyed.
    pub to: Option<Keeper>,
    /// `start`, `harvest`, `loot`, `drop`, `pick_up`, `gift`, `use`, `expiry`, `script`, `trade`, `refund`, `grant`,
    /// `spill`, `room`, `removal`, `deletion`, `equip`, `container`, `metadata` or `rename`. Later versions may add more.
    pub reason: String,
    /// Which script, trade or grant.
    pub note: String,
    /// Null if no trace was kept.
    pub trace_id: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Audit {
    /// Every item adds up, no instance exists twice, and all could be read.
    pub clean: bool,
    pub at: String,
    pub items: Vec<Balance>,
    pub duplicates: Vec<Duplicate>,
    pub unreadable: Vec<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Balance {
    pub item: String,
    pub made: u64,
    pub destroyed: u64,
    /// By the kind of keeper.
    pub found: BTreeMap<String, u64>,
    /// How many more exist than were made and not destroyed. It should be 0.
    pub surplus: i64,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Duplicate {
    pub instance: String,
    pub item: String,
    pub keepers: Vec<Keeper>,
}

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(history)).routes(routes!(player_history)).routes(routes!(audit))
}

/// The history of an item's instance, or of any keeper: a chest, a ground item, a shared record, a deleted character
#[utoipa::path(get, path = "/history/{id}", tag = "ledger", params(("id" = String, Path), Page),
    responses((status = OK, description = "As far back as the ledger keeps it", body = History)))]
async fn history(
    State(admin): Api,
    Path(id): Path<String>,
    Query(page): Query<Page>,
) -> Answer<Json<History>> {
    read(&admin, extract::id("id", &id)?, page).await
}

/// What has come to a character, and gone from it
#[utoipa::path(get, path = "/players/{player}/history", tag = "ledger", params(("player" = String, Path), Page),
    responses((status = OK, description = "As far back as the ledger keeps it", body = History)))]
async fn player_history(
    State(admin): Api,
    Path(player): Path<String>,
    Query(page): Query<Page>,
) -> Answer<Json<History>> {
    read(&admin, admin.stored_character(&player).await?.id, page).await
}

/// Count all items at one instant, and hold that against what was made and destroyed
///
/// It reads the whole world, as a backup does.
#[utoipa::path(get, path = "/audit", tag = "ledger", responses((status = OK, description = "Clean or not", body = Audit)))]
async fn audit(State(admin): Api) -> Answer<Json<Audit>> {
    let (turn, store) = (admin.whole_world.begin("audit")?, admin.versions.store.clone());
    let audit = admin.off_the_io_threads(async move {
        let mut world = store.freeze().await?;
        let audit = durability::Audit::of(&mut world, |contents| turn.report(contents)).await;
        world.close().await;
        Ok(audit?)
    });
    let audit = audit.await?;
    let clean = audit.is_clean();
    if clean {
        tracing::info!("the audit is clean")
    } else {
        tracing::error!("the audit has failed")
    }
    let balance = |(item, balance): (String, durability::Balance)| Balance {
        item,
        made: balance.made,
        destroyed: balance.destroyed,
        surplus: balance.surplus(),
        found: balance.found.into_iter().map(|(kind, count)| (shapes::keeper_kind(kind), count)).collect(),
    };
    let duplicates = audit.duplicates.into_iter().map(|(instance, (item, keepers))| Duplicate {
        instance: instance.to_string(),
        item,
        keepers: keepers.into_iter().map(Keeper::from).collect(),
    });
    Ok(Json(Audit {
        clean,
        at: shapes::time(audit.taken_at.millis()),
        items: audit.balances.into_iter().map(balance).collect(),
        duplicates: duplicates.collect(),
        unreadable: audit.unreadable,
    }))
}

async fn read(admin: &Admin, subject: EntityId, Page { item, limit, before }: Page) -> Answer<Json<History>> {
    let limit = extract::within("limit", limit.unwrap_or(50), 1..=1000)?;
    let query = HistoryQuery { subject, item, before, limit };
    let history = admin.versions.store.history(&query).await?;
    // The ledger may name an item that the game has dropped, so only a search that finds nothing shows a misspelling.
    let is_fruitless = query.before.is_none() && history.before.is_none() && history.lines.is_empty();
    if let Some(item) = query.item.filter(|_| is_fruitless) {
        extract::item("item", &item, &admin.game())?;
    }
    let mut lines = Vec::from_iter(history.lines.into_iter().map(|(region, line)| Line::of(region, line)));
    name_addressees(admin, &mut lines).await?;
    Ok(Json(History { lines, before: history.before }))
}

/// The region that sends a letter knows only the id of its addressee.
async fn name_addressees(admin: &Admin, lines: &mut [Line]) -> Answer<()> {
    let keepers = lines.iter_mut().flat_map(|line| [&mut line.from, &mut line.to]).flatten();
    let mut letters = BTreeMap::<EntityId, Vec<&mut Keeper>>::new();
    for keeper in keepers.filter(|keeper| keeper.kind == "letter") {
        if let Ok(id) = keeper.id.parse() {
            letters.entry(id).or_default().push(keeper);
        }
    }
    for (id, keepers) in letters {
        let name = match admin.store.stored_character(id).await? {
            Some(character) => Some(character.entry.name),
            None => admin.store.at_rest(id).await?.map(|record| record.keeper(KeeperKind::Unspecified).name),
        };
        keepers.into_iter().for_each(|keeper| keeper.name = name.clone().unwrap_or_default());
    }
    Ok(())
}

impl Line {
    pub fn of(region: String, line: LedgerLine) -> Self {
        Self {
            at: shapes::time(line.at_millis),
            tick: line.tick,
            region,
            reason: line.reason().as_str_name().trim_start_matches("REASON_").to_lowercase(),
            items: (&line.items.unwrap_or_default()).into(),
            from: line.from.map(Keeper::from),
            to: line.to.map(Keeper::from),
            note: line.note,
            trace_id: Some(line.trace_id).filter(|id| !id.is_empty()),
        }
    }
}
