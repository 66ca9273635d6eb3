// A game with a little of everything that a character can have.

import { startScripted } from './scripted.js';

/** Everyone starts within reach of everyone, with berries in slot 0, a helmet in 1 and a potion in 2. */
const GAME = `
name = "Armoury"
tick_rate = 20
view.distance = 1
chat.burst = 100
equipment.slots = ["hand", "head"]
stats.strength = { name = "Strength", base = 10 }
resources.stamina = { name = "Stamina", max = 100, regen = 0 }
players = { classes = ["Squire"], starting_items = { berries = 10, helmet = 1, potion = 3 } }
classes.Squire = { attack = { range = 2 }, abilities = ["bolt", "blast", "beam", "prayer"] }

[items]
berries = { name = "Berries" }
helmet = { name = "Helmet", max_stack = 1, slots = ["head"], add = { strength = 2, max_mana = 50 } }
potion = { name = "Potion", effects = ["haste"] }
iron_axe = { name = "Iron axe", max_stack = 1, slots = ["hand"], data = { tier = 2 } }

[effects]
haste = { name = "Haste", duration = 100, max_stacks = 3, multiply = { speed = 1.5 }, tags = ["magic"] }

[abilities]
bolt = { name = "Bolt", aim = "target", range = 20, cooldown = 100, costs = { stamina = 30 }, damage = 7 }
blast = { name = "Blast", aim = "point", range = 20, radius = 1, cast_time = 0.5, damage = 5 }
beam = { name = "Beam", aim = "direction", range = 20, damage = 3 }
prayer = { name = "Prayer", aim = "self", cast_time = 60, heal = 1 }
feat = { name = "Feat", aim = "self", costs = { stamina = 500 }, heal = 1 }

[npcs.dummy]
name = "Dummy"
faction = "wildlife"
behaviour = "idle"
interruptible = false
health = { max = 100, regen = 0 }

[zones.overworld]
bounds = { centre = [25, 25], size = [40, 40] }
terrain.amplitude = 0
spawn = { centre = [25, 25], size = [1, 1] }
`;

const SCRIPT = `
Record.declare("ladder")

Events.onClient("chest", function(player, offset)
  local chest = Entity.spawn({ prop = "chest", position = player.character.position + offset, container = 2 })
  chest:give("iron_axe", 1, { maker = "<b>Wayland</b>" })
  return chest
end)
Events.onClient("dummy", function(player, offset)
  return Entity.spawn({ npc = "dummy", position = player.character.position + offset })
end)
Events.onClient("go", function(player, position)
  player.character:teleport(position)
end)
Events.onClient("engrave", function(player, chest)
  chest:send("engrave", player.character.name)
end)
Behaviour.on("engrave", { class = "chest" }, function(chest, maker)
  chest:setMetadata(chest:stacks()[1], { maker = maker })
end)
Events.onClient("train", function(player, strength)
  player.character:setStat("strength", strength)
end)
Events.onClient("learn", function(player, ability)
  player.character:learn(ability)
end)
Events.onClient("party", function(player, name)
  player.character:joinChannel("party", name)
end)
Events.onClient("command", function(player, command)
  if command.name ~= "join" then
    return { title = "Commands", text = "/join PARTY" }
  end
  player.character:joinChannel("party", command.text)
  return nil
end)
Events.onClient("score", function(player, score)
  Collection.set(Record.of("ladder", "arena"), "best", player.character.name, score)
end)
`;

export const [BERRIES, HELMET, POTION] = [0, 1, 2];

export const startArmoury = () => startScripted(GAME, SCRIPT);
