//! Players and other entities.

use std::collections::BTreeMap;

use anyhow::Result;
use marchland_admin::{
    ClientError, Method,
    routes::{
        entities::Entity,
        grants::{Amount, Grant, Receipt},
        moderation::{Announcement, Kick, Sentence},
        players::{Player, Players, Sanction, Teleport},
    },
    shapes::{Point, Stack},
};

use super::{
    Operator, fresh_key,
    table::{facts, table},
};
use crate::cli::SentenceArgs;

impl Operator {
    pub fn player(&self, player: &str) -> Result<()> {
        let describe = |player: &Player| {
            describe_player(player) + &player.state.as_ref().map(describe_belongings).unwrap_or_default()
        };
        self.show(self.get(&["players", player]), describe).map(drop)
    }

    pub fn account(&self, account: String) -> Result<()> {
        let describe = |Players { players }: &Players| {
            let rows =
                players.iter().map(|it| [it.name.clone(), it.id.clone(), it.class.clone(), presence(it)]);
            table(["NAME", "ID", "CLASS", "STATE"], rows)
        };
        self.show(self.client.call(Method::GET, &["players"], &[("account", Some(account))]), describe)
            .map(drop)
    }

    pub fn inspect(&self, entity: &str) -> Result<()> {
        let call = entity
            .split_once('/')
            .map_or_else(|| self.get(&["entities", entity]), |(kind, key)| self.get(&["records", kind, key]));
        let describe = |it: &Entity| {
            let identity = [("id", &it.id), ("kind", &it.kind), ("class", &it.class), ("name", &it.name)];
            let identity = identity.map(|(name, value)| (name, Some(value.clone())));
            facts(identity.into_iter().chain([("region", it.region.clone())]).chain(vitals(it)))
                + &describe_belongings(it)
        };
        self.show(call, describe).map(drop)
    }

    pub fn grant(
        &self,
        player: &str,
        items: Vec<(String, u32)>,
        key: Option<String>,
        note: Option<String>,
    ) -> Result<()> {
        let items = items.into_iter().map(|(item, quantity)| Amount { item, quantity }).collect();
        let grant = Grant { key: key.map_or_else(fresh_key, Ok)?, items, note: note.unwrap_or_default() };
        let describe = |Receipt { key, at, repeated, .. }: &Receipt| match repeated {
            true => format!("The key {key} has granted that already, at {at}.\n"),
            false => format!("Granted, with the key {key}.\n"),
        };
        let shown = self.show(self.post(&["players", player, "grants"], &grant), describe);
        shown.map(drop).inspect_err(|cause| {
            if cause.downcast_ref().is_some_and(ClientError::leaves_it_open) {
                eprintln!("It may have been granted. Try again with --key {}.", grant.key);
            }
        })
    }

    pub fn teleport(&self, player: &str, zone: Option<String>, to: Option<(f32, f32)>) -> Result<()> {
        let teleport = Teleport { zone, position: to.map(|(x, z)| Point { x, z }) };
        self.confirm(self.post(&["players", player, "teleport"], &teleport), "The player is on its way.")
    }

    pub fn kick(&self, player: &str, reason: Option<String>) -> Result<()> {
        self.confirm(
            self.post(&["players", player, "kick"], &Kick { reason }),
            "The player is being sent away.",
        )
    }

    pub fn impose(
        &self,
        penalty: &str,
        SentenceArgs { player, duration, reason }: SentenceArgs,
    ) -> Result<()> {
        let sentence = Sentence { seconds: duration.map(|duration| duration.as_secs()), reason };
        let call = self.client.call(Method::PUT, &["players", &player, penalty], &[]).with_json(&sentence);
        self.show(call, describe_player).map(drop)
    }

    pub fn lift(&self, penalty: &str, player: &str) -> Result<()> {
        self.show(self.delete(&["players", player, penalty]), describe_player).map(drop)
    }

    pub fn announce(&self, text: String) -> Result<()> {
        self.confirm(self.post(&["announcements"], &Announcement { text }), "It has been announced.")
    }
}

pub fn stacks(stacks: &[Stack]) -> String {
    Vec::from_iter(stacks.iter().map(|it| format!("{} {}", it.quantity, it.item))).join(", ")
}

fn presence(player: &Player) -> String {
    let state = if player.online { "online" } else { "offline" };
    player.region.as_ref().map_or("never played".into(), |region| format!("{state}, in {region}"))
}

fn describe_player(player: &Player) -> String {
    let term = |Sanction { reason, until, .. }: &Sanction| {
        let term = until.as_ref().map_or("for good".into(), |until| format!("until {until}"));
        if reason.is_empty() { term } else { format!("{term}: {reason}") }
    };
    let identity = [
        ("name", &player.name),
        ("id", &player.id),
        ("class", &player.class),
        ("account", &player.account),
        ("state", &presence(player)),
    ];
    let sanctions = [("banned", player.ban.as_ref().map(term)), ("muted", player.mute.as_ref().map(term))];
    facts(
        identity
            .map(|(name, value)| (name, Some(value.clone())))
            .into_iter()
            .chain(sanctions)
            .chain(player.state.iter().flat_map(vitals)),
    )
}

fn vitals(entity: &Entity) -> [(&'static str, Option<String>); 3] {
    [
        ("position", entity.position.as_ref().map(|it| format!("{:.1}, {:.1}", it.x, it.z))),
        ("health", entity.health.map(|health| format!("{health:.0}"))),
        (
            "trading",
            entity
                .trade
                .as_ref()
                .map(|it| format!("with {}, who offers: {}", it.partner_name, stacks(&it.theirs))),
        ),
    ]
}

fn describe_belongings(entity: &Entity) -> String {
    let slots = entity.bag.iter().map(|it| (it.slot.to_string(), &it.stack));
    let equipped = entity.equipment.iter().map(|(slot, stack)| (slot.clone(), stack));
    let waiting = entity.waiting.iter().map(|stack| ("waiting".into(), stack));
    let escrow = entity.trade.iter().flat_map(|trade| &trade.own).map(|stack| ("offered".into(), stack));
    let items = Vec::from_iter(slots.chain(equipped).chain(waiting).chain(escrow).map(|(place, stack)| {
        [place, stack.title(), stack.quantity.to_string(), stack.instance.clone().unwrap_or_default()]
    }));
    let named = |head, all: &BTreeMap<String, serde_json::Value>| {
        (!all.is_empty()).then(|| {
            table([head, "VALUE"], all.iter().map(|(name, value)| [name.clone(), value.to_string()]))
        })
    };
    let parts = [
        (!items.is_empty()).then(|| table(["SLOT", "ITEM", "QUANTITY", "INSTANCE"], items)),
        named("FIELD", &entity.fields),
        named("COMPONENT", &entity.components),
    ];
    parts.into_iter().flatten().flat_map(|part| ["\n".into(), part]).collect()
}
