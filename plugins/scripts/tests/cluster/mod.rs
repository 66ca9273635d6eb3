//! Scripts in a cluster, and a game that lets a test pull the strings.

mod clients;
mod lasting;

use marchland_protocol::{ErrorCode, ScriptEvent, Value, command::Action};
use marchland_space::EntityId;

use crate::support::player::Player;

/// `spawn` makes a prop or an NPC with `data` as its spec, and `edit` assigns to its properties.
const PUPPETRY: &str = r#"
    Entity.declare("shown", "public")
    Entity.declare("own", "private")
    Player.declare("mood", "public")
    Player.declare("hand", "private")

    local function at(spec) return spec.x and vector.create(spec.x, 0, spec.z or 9) end
    Events.onClient("spawn", function(_, spec)
        spec.position, spec.x, spec.z = at(spec), nil, nil
        return Entity.spawn(spec)
    end)
    Behaviour.on("edit", nil, function(entity, edits)
        for name, value in edits do
            if name == "x" then entity.position = at(edits)
            elseif name == "hurt" then entity:say("SPIRIT") entity:give("wood", 4000) entity:damage(value) edits.victim:damage(value, entity)
            elseif name == "shown" or name == "own" then entity:set(name, value or nil)
            elseif name == "replicated" then entity.replicated = value
            elseif name ~= "of" and name ~= "victim" then entity[name] = value or nil end
        end
    end)
    Events.onClient("edit", function(_, edits) edits.of:send("edit", edits) end)
    Timer.on("march", function(entity) entity.position += vector.create(20, 0, 0) end)
    Events.onClient("march", function(_, entity) Timer.interval(entity, "march", 0.1) end)
    Events.onClient("secrets", function(player)
        player:set("mood", "MOOD") player:set("hand", "HAND") player:set("note", "LOCAL")
        player.character:set("own", "OWN") player.character:set("memo", "LOCAL")
        player:message("letter", "LETTER")
        Events.sendNear(player.position, 5, "murmur", "MURMUR")
        Events.sendAll("news", "NEWS")
    end)
    Events.onClient("pair", function(_, pair) for _, it in pair do it:add("shown", 1) end end)
    Events.onClient("ride", function(player, npc) player:possess(npc, vector.create(0, 1, 0)) end)
    Events.onClient("kick", function(_, other) other:kick("for the test") end)
"#;

const HORSE: &str = "npcs.horse = { behaviour = 'scripted', chase_speed = 10, faction = 'neutral' }";

fn table<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::table(fields)
}

fn me(player: &Player) -> Value {
    Value::entity(player.id())
}

async fn emit(player: &Player, name: &str, data: impl Into<Value>) -> Result<Option<Value>, ErrorCode> {
    player.command(Action::Emit(ScriptEvent::new(name, data))).await.map(|result| result.reply)
}

async fn spawn<const N: usize>(player: &Player, spec: [(&str, Value); N]) -> EntityId {
    match emit(player, "spawn", table(spec)).await.unwrap().unwrap().kind {
        Some(marchland_protocol::value::Kind::Entity(id)) => (&id).try_into().unwrap(),
        other => panic!("{other:?}"),
    }
}

async fn edit(player: &Player, entity: EntityId, name: &str, value: impl Into<Value>) {
    emit(player, "edit", table([("of", Value::entity(entity)), (name, value.into())])).await.unwrap();
}

fn value(player: &Player, entity: EntityId, name: &str) -> Option<Value> {
    player.session(|session| session.replica().value(entity, name).cloned())
}

async fn until_value(player: &Player, entity: EntityId, name: &str, wanted: Option<Value>) {
    player.until(name, |session| session.replica().value(entity, name) == wanted.as_ref()).await;
}

async fn until_seen(player: &Player, entity: EntityId, is_seen: bool) {
    player.until("a change of sight", |session| session.replica().entity(entity).is_some() == is_seen).await;
}

fn has_received(player: &Player, bytes: &[u8]) -> bool {
    player.history(|it| it.messages.iter().any(|message| message.windows(bytes.len()).any(|it| it == bytes)))
}
