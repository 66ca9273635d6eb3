-- Type definitions of Marchland's script API, for luau-lsp. The server's errors name arguments as they are named here.

-- A boolean, finite number, text, vector or entity, or a list or table of those.
type Value = any
type Visibility = "public" | "private" | "local"
type Kind = "player" | "npc" | "enemy" | "boss" | "prop" | "body" | "ground_item" | "projectile" | "record"

-- Each name in `every`, `some` and `none` is a tag's or a value's.
type Terms = { kind: Kind?, class: string?, every: { string }?, some: { string }?, none: { string }? }
declare class DeclaredQuery end
type Query = DeclaredQuery | Terms

type Metadata = { [string]: string }
-- Its slot is a number in the bag, and a name among the equipment.
type Stack = { slot: number | string, item: string, quantity: number, instance: string?, metadata: Metadata }
type Item = { id: string, name: string, maxStack: number, slots: { string }, data: { [string]: Value } }

-- `ends` is as `Timer.now()` counts.
type Effect = { stacks: number, ends: number?, source: Entity? }
type EffectOptions = { stacks: number?, duration: number?, source: Entity? }

-- With neither `direction` nor `at`, it flies where its shooter aims or faces.
type Shot = {
	asset: string,
	speed: number,
	range: number,
	from: vector?,
	direction: vector?,
	at: vector?,
	damage: number?,
	stun: number?,
	impulse: number?,
	radius: number?,
	effects: { string }?,
	data: Value,
}

-- A box, a ramp, a cylinder or one of the game's models.
type Solid =
	{ width: number, depth: number, height: number, ramp: boolean? }
	| { radius: number, height: number }
	| { model: string, scale: number? }

declare class Entity
	id: string
	exists: boolean
	kind: Kind
	class: string
	name: string
	asset: string
	position: vector
	yaw: number
	velocity: vector
	aim: vector?
	mode: ("walking" | "jumping" | "falling" | "swimming" | "flying" | "sailing" | "driving" | "carried")?
	health: number
	maxHealth: number
	mana: number
	energy: number
	speed: number?
	locomotion: ("walk" | "swim" | "fly" | "boat" | "vehicle")?
	radius: number?
	height: number?
	gravity: number?
	swimMultiplier: number?
	acceleration: number?
	turnRate: number?
	solid: Solid?
	container: number?
	equipment: { [string]: string }
	quantity: number?
	account: string?
	group: number?
	owner: any
	authority: any
	replicated: boolean
	dormant: boolean
	onlyFor: { any }?
	alwaysFor: { any }?
	cullDistance: number?
	priority: number?
	parent: Entity?
	children: { Entity }
	offset: vector?
	goal: vector?
	player: any

	function get(self, name: string): Value
	function set(self, name: string, value: Value): ()
	function add(self, name: string, amount: number): ()
	function append(self, name: string, item: Value): ()
	function remove(self, name: string, item: Value): ()
	function values(self): { [string]: Value }
	function hasTag(self, tag: string): boolean
	function addTag(self, tag: string): ()
	function removeTag(self, tag: string): ()
	function tags(self): { string }
	function matches(self, query: Query?): boolean
	function distanceTo(self, other: Entity): number

	function reaches(self, other: Entity, metres: number?): boolean
	function destroy(self): ()
	function attach(self, parent: Entity, offset: vector?): ()
	function detach(self): ()
	function teleport(self, position: vector?, zone: string?): ()
	function send(self, action: string, data: Value): ()
	function bubble(self, action: string, data: Value): ()

	function count(self, item: string): number
	function items(self): { [string]: number }
	function stacks(self): { Stack }
	function give(self, item: string, quantity: number?, metadata: Metadata?): ()
	function take(self, item: string | Stack, quantity: number?): boolean
	function transfer(self, to: Entity, item: string | Stack, quantity: number?): boolean
	function setMetadata(self, stack: Stack, metadata: Metadata): boolean
	function equipped(self, slot: string): Stack?
	function equip(self, item: string | Stack, slot: string?): ()
	function unequip(self, slot: string): ()

	function stat(self, name: string): number
	function baseStat(self, name: string): number
	function setStat(self, name: string, base: number?): ()
	function resource(self, name: string): number
	function setResource(self, name: string, amount: number): ()
	function addResource(self, name: string, amount: number): ()
	function effect(self, effect: string): Effect?
	function effects(self): { [string]: Effect }
	function addEffect(self, effect: string, options: EffectOptions?): ()
	function removeEffect(self, effect: string): ()
	function dispel(self, tag: string): ()

	function knows(self, ability: string): boolean
	function learn(self, ability: string): ()
	function forget(self, ability: string): ()
	function cooldown(self, ability: string): number
	function setCooldown(self, ability: string, seconds: number): ()
	function fire(self, shot: Shot): ()

	function damage(self, amount: number, source: Entity?): ()
	function heal(self, amount: number, source: Entity?): ()
	function stun(self, seconds: number, source: Entity?): ()
	function push(self, impulse: vector): ()
	function attack(self, target: Entity): ()
	function say(self, text: string): ()

	function channel(self, channel: string): string?
	function joinChannel(self, channel: string, group: string): ()
	function leaveChannel(self, channel: string): ()
end

-- It stands for its character wherever an entity is wanted, but has values of its own.
declare class Player extends Entity
	character: Entity
	possessed: Entity
	online: boolean?
	session: number?
	state: ("loading" | "ready" | "away")?
	roundTrip: number?

	function possess(self, npc: Entity?, offset: vector?): ()
	function message(self, name: string, data: Value): ()
	function kick(self, reason: string?): ()
end

-- It has exactly one of `npc`, `prop`, `body` and `item`, and may set any property that can be set.
type Spec = {
	npc: string?,
	prop: string?,
	body: string?,
	item: string?,
	quantity: number?,
	position: vector?,
	parent: Entity?,
	replace: Entity?,
	values: { [string]: Value }?,
	tags: { string }?,
	[string]: any,
}

type Change = { entity: Entity, kind: "insert" | "update" | "delete", values: { [string]: Value }, removed: { string } }
type Use = { ability: string, target: Entity?, point: vector?, targets: { Entity } }
type Line = { channel: string, text: string, group: string?, to: Entity? }
type Entry = { key: string, score: number, rank: number, data: Value }
type Paging = { first: number?, count: number?, descending: boolean?, from: number? }
type RayHit = { position: vector, distance: number, entity: Entity? }

declare Entity: {
	declare: (name: string, visibility: Visibility, type: string?) -> (),
	onChange: (name: string, handler: (entity: Entity, now: Value, before: Value) -> ()) -> (),
	query: (terms: Terms?) -> DeclaredQuery,
	spawn: (spec: Spec) -> Entity,
	find: (id: string) -> Entity?,
	all: (query: Query?) -> { Entity },
	ofClass: (class: string) -> { Entity },
	withTag: (tag: string) -> { Entity },
	near: (position: vector, radius: number, query: Query?) -> { Entity },
	nearest: (position: vector, radius: number, query: Query?) -> Entity?,
}

declare Character: {
	all: () -> { Entity },
	near: (position: vector, radius: number) -> { Entity },
}

declare Player: {
	declare: (name: string, visibility: Visibility, type: string?) -> (),
	onJoined: (handler: (player: Player) -> ()) -> (),
	onReady: (handler: (player: Player) -> ()) -> (),
	onLeft: (handler: (player: Player) -> ()) -> (),
	onDeleted: (handler: (player: Player) -> ()) -> (),
	all: () -> { Player },
	of: (character: Entity | string?) -> Player?,
	find: (who: string | Entity, asker: Entity, action: string, data: Value) -> (),
}

declare Record: {
	declare: (kind: string) -> (),
	of: (kind: string, key: string) -> Entity,
}

declare Migration: {
	add: (number: number, query: Query?, migrate: (entity: Entity) -> ()) -> (),
}

declare Backend: {
	post: (topic: string, data: Value, answerTo: Entity?, action: string?) -> (),
}

declare Collection: {
	set: (record: Entity, name: string, key: string, score: number, data: Value) -> (),
	remove: (record: Entity, name: string, key: string) -> (),
	get: (record: Entity, name: string, key: string) -> Entry?,
	count: (record: Entity, name: string) -> number,
	page: (record: Entity, name: string, paging: Paging?) -> { Entry },
}

declare Game: {
	item: (id: string) -> Item?,
	items: () -> { [string]: Item },
	table: (name: string) -> Value,
}

declare Ability: {
	on: (ability: string, handler: (user: Entity, use: Use) -> ...any) -> (),
}

declare Chat: {
	onLine: (handler: (speaker: Entity, line: Line) -> ...any) -> (),
	send: (channel: string, group: string, text: string) -> (),
}

declare System: {
	add: (name: string, query: Query?, handler: (entities: { Entity }, seconds: number) -> ()) -> (),
	watch: (name: string, query: Query?, hooks: { enter: ((Entity) -> ())?, leave: ((Entity) -> ())? }) -> (),
}

declare Behaviour: {
	on: (action: string, query: Query?, handler: (entity: Entity, data: Value, target: Entity) -> ...any, priority: number?) -> (),
	sendAll: (targets: { Entity }, action: string, data: Value) -> (),
}

declare Scope: {
	run: (body: () -> ...any) -> (boolean, any),
	refuse: (reason: string?) -> never,
	observe: (values: { string }, handler: (changes: { Change }) -> ()) -> (),
}

declare Events: {
	on: (name: string, handler: (data: Value) -> ()) -> (),
	emit: (name: string, data: Value) -> (),
	declare: (name: string, types: { fromClient: string?, reply: string?, toClient: string? }) -> (),
	onClient: (name: string, handler: (player: Player, data: Value) -> ...Value) -> (),
	sendNear: (position: vector, radius: number, name: string, data: Value) -> (),
	sendZone: (name: string, data: Value) -> (),
	sendAll: (name: string, data: Value) -> (),
}

declare Timer: {
	on: (name: string, handler: (entity: Entity, data: Value) -> ()) -> (),
	delay: (entity: Entity, name: string, seconds: number, data: Value) -> (),
	interval: (entity: Entity, name: string, seconds: number, data: Value) -> (),
	clear: (entity: Entity, name: string) -> (),
	remaining: (entity: Entity, name: string) -> number?,
	now: () -> number,
	tickLength: () -> number,
}

declare Zone: {
	name: () -> string,
	id: () -> string,
	bounds: () -> (vector, vector),
	isActive: () -> boolean,
	entities: (query: Query?) -> { Entity },
	ground: (position: vector) -> vector,
	floor: (position: vector) -> vector,
	water: (position: vector) -> number?,
	isFree: (position: vector, solid: Solid, yaw: number?) -> boolean,
	waypoint: (name: string) -> vector,
	cast: (from: vector, to: vector) -> RayHit?,
	createInstance: (zone: string, key: string) -> string,
	closeInstance: (id: string) -> (),
}

-- The rest is for the files in `tests`, which have none of the above.

declare class TestEntity
	[string]: any

	function get(self, name: string): Value
	function set(self, name: string, value: Value): ()
	function hasTag(self, tag: string): boolean
	function count(self, item: string): number
	function stacks(self): { Stack }
	function equipped(self, slot: string): Stack?
	function stat(self, name: string): number?
	function resource(self, name: string): number?
	function effect(self, effect: string): Effect?
	function knows(self, ability: string): boolean
	function channel(self, channel: string): string?
	function entries(self, collection: string): { Entry }
	function setResource(self, name: string, amount: number): ()
	function addEffect(self, effect: string): ()
	function give(self, item: string, quantity: number?, metadata: Metadata?): ()
	function send(self, action: string, data: Value): ()
	function damage(self, amount: number, source: TestEntity?): ()
	function teleport(self, position: vector?, zone: string?): ()
	function handOff(self): ()

	function emit(self, name: string, data: Value): (boolean, Value)
	function use(self, item: string): (boolean, string?)
	function attack(self, target: TestEntity): (boolean, string?)
	function pickUp(self, target: TestEntity): (boolean, string?)
	function harvest(self, object: string): (boolean, string?)
	function equip(self, item: string | Stack, slot: string?): (boolean, string?)
	function unequip(self, slot: string): (boolean, string?)
	function open(self, container: TestEntity): (boolean, string?)
	function putIn(self, item: string | Stack, quantity: number?): (boolean, string?)
	function takeOut(self, item: string | Stack, quantity: number?): (boolean, string?)
	function opened(self): { Stack }?
	function cast(self, ability: string, aim: (TestEntity | vector)?): (boolean, string?)
	function say(self, text: string, channel: string?): (boolean, string?)
	function heard(self): { { channel: string, name: string, text: string } }
	function lastError(self): string?
	function walkTo(self, position: vector): ()
	function events(self): { { name: string, data: Value } }
	function leave(self): ()
	function rejoin(self): ()
end

declare class TestWorld
	function join(self, name: string, position: vector?, class: string?): TestEntity
	function all(self, class: string): { TestEntity }
	function find(self, class: string): TestEntity
	function record(self, kind: string, key: string): TestEntity
	function wait(self, seconds: number): ()
	function skip(self, seconds: number): ()
	function waitUntil(self, condition: () -> any, seconds: number?): ()
	function crash(self): ()
	function crashIn(self, ticks: number): ()
	function reload(self): ()
	function failures(self): { string }
end

declare function test(name: string, body: (world: TestWorld) -> ()): ()
declare function expect(actual: any, expected: any): ()
