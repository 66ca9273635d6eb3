//! The frozen worlds hold only some kinds of entity and letter. Here every kind is converted, and given to the plugins.

use std::sync::Arc;

use bytes::Bytes;
use marchland_cluster_proto::{self as v2, EntityRecord, Letter, Point, Record, SessionRecord, names};
use marchland_migration::{
    Holds, convert,
    v1::{self, effect, entity_record::Role, letter::Body, task::Kind, trade_letter::Step, write::Operation},
};
use marchland_protocol::{
    ChatChannel, ChatLine, CommandResult, Error, ErrorCode, HarvestEnded, HarvestOutcome, Inventory,
    InventorySlot, ItemStack, ObjectId, ScriptEvent, TradeOutcome, Vector3, notice,
};
use marchland_rehearsal::Regions;
use marchland_space::{EntityId, Random};
use marchland_value::{Field, Value, codec};
use prost::Message;

use crate::support::games::{ENGINE, component, scripted, stack};

const REGION: &str = "overworld.0.0";
const HERE: Option<Vector3> = Some(Vector3 { x: 50.0, y: 0.0, z: 50.0 });
const FOR_EVER: u64 = u64::MAX / 2000;
const GAME: &str =
    "players.health = { max = 100, regen = 0 }\nnpcs.wolf.behaviour = 'idle'\nbodies.crate = {}
    objects.oak = { resource = 'wood', per_chunk = [0, 0], yields = [1, 1], harvest_time = 1, respawn_time = 60 }\nzones.overworld.placed.oak = { object = 'oak', at = [50, 50] }";
const SCRIPT: &str = "Behaviour.on('poke', {}, function(entity, data) entity:set('poked', data) end)";

fn id(name: &str) -> Bytes {
    EntityId::random(&mut Random::named(0, name)).into()
}

fn arrival(name: &str, role: Role, more: v1::EntityRecord) -> v1::Letter {
    letter(
        "",
        Body::Arrival(v1::EntityRecord {
            id: id(name),
            position: more.position.or(HERE),
            health: 100.0,
            role: Some(role),
            ..more
        }),
    )
}

fn letter(to: &str, body: Body) -> v1::Letter {
    v1::Letter {
        format: 1,
        addressee: if to.is_empty() { Bytes::new() } else { id(to) },
        body: Some(body),
        ..Default::default()
    }
}

fn character(name: &str, record: v1::CharacterRecord) -> v1::Letter {
    let session = Some(SessionRecord { time_left: 300.0, ..Default::default() });
    let bag = Inventory {
        slots: vec![InventorySlot { index: 3, stack: Some(stack("wood", 9)) }],
        ..Default::default()
    };
    let role = Role::Character(v1::CharacterRecord { name: name.into(), generation: 1, session, ..record });
    arrival(
        name,
        role,
        v1::EntityRecord {
            inventory: Some(bag),
            inside: vec!["pond".into()],
            licence: Some(Default::default()),
            ..Default::default()
        },
    )
}

fn reply_to(name: &str) -> Option<v1::ReplyTo> {
    Some(v1::ReplyTo { character: id(name), region: REGION.into(), command: 1 })
}

fn order(target: &str, kinds: Vec<Kind>) -> v1::Letter {
    let tasks = kinds.into_iter().map(|kind| v1::Task { kind: Some(kind) }).collect();
    letter("", Body::Order(v1::Order { target: id(target), tasks, sent_from: HERE, ..Default::default() }))
}

fn trade(to: &str, step: Step) -> v1::Letter {
    letter(
        to,
        Body::Trade(v1::TradeLetter {
            trade: id("trade"),
            sender: reply_to("Bo"),
            sender_name: "Bo".into(),
            step: Some(step),
        }),
    )
}

fn hit(damage: f32) -> v1::Hit {
    v1::Hit {
        damage,
        source: Some(v1::Assailant { id: id("Bo"), position: None, is_player: true }),
        ..Default::default()
    }
}

fn population() -> Vec<v1::Letter> {
    let quarry = Some(v1::QuarryRecord {
        id: id("nobody"),
        anchor: Some(Point { x: 50.0, z: 50.0 }),
        ..Default::default()
    });
    let npc = v1::NpcRecord {
        archetype: "wolf".into(),
        home: Some(Point { x: 50.0, z: 50.0 }),
        quarry,
        path: vec![Point::default()],
        object: Some(ObjectId::default()),
        ..Default::default()
    };
    let item = v1::GroundItemRecord {
        stack: Some(stack("wood", 2)),
        expires_at_millis: FOR_EVER,
        dropped_by: id("Bo"),
    };
    let projectile = v1::ProjectileRecord {
        asset: "arrow".into(),
        velocity: Some(Vector3 { x: 1.0, y: 0.0, z: 0.0 }),
        metres_left: 30.0,
        hit: Some(hit(1.0)),
        foes: 0,
    };
    let offer = Some(v1::Stance { items: vec![stack("wood", 4)], version: 1, confirms: Some(0) });
    let busy = v1::CharacterRecord {
        harvest: Some(v1::HarvestRecord {
            started_at: HERE,
            seconds: 9.0,
            seconds_left: 9.0,
            heartbeat_left: 9.0,
            object: None,
        }),
        timers: Some(v1::Timers { attack_cooldown: 9.0, ..Default::default() }),
        in_portal: true,
        entrance: Some(v1::Entrance { region: REGION.into(), ..Default::default() }),
        trade: Some(v1::TradeRecord {
            id: id("other trade"),
            partner: id("Bo"),
            own: offer.clone(),
            theirs: offer,
            expires_at_millis: FOR_EVER,
            ..Default::default()
        }),
        ..Default::default()
    };
    vec![
        character("Ada", Default::default()),
        character("Bo", Default::default()),
        character("Cy", busy),
        arrival("wolf", Role::Npc(npc), Default::default()),
        arrival("item", Role::GroundItem(item), Default::default()),
        arrival(
            "crate",
            Role::Body(v1::BodyRecord { kind: "crate".into(), motion: None }),
            Default::default(),
        ),
        arrival(
            "arrow",
            Role::Projectile(projectile),
            v1::EntityRecord { position: Some(Vector3 { x: 9.0, y: 9.0, z: 9.0 }), ..Default::default() },
        ),
        arrival(
            "stump",
            Role::Object(v1::ObjectRecord {
                regrows_at_millis: FOR_EVER,
                placed: "oak".into(),
                object: None,
            }),
            Default::default(),
        ),
        arrival(
            "chest",
            Role::Prop(v1::PropRecord { class: "chest".into(), key: String::new() }),
            Default::default(),
        ),
    ]
}

struct World(Regions);

impl World {
    /// Fails if a plugin could not read something.
    fn after(letters: Vec<v1::Letter>) -> Self {
        let mut regions = Regions::new(ENGINE.clone(), Arc::new(scripted(GAME, SCRIPT)));
        regions.is_replayed = true;
        for batch in [population(), letters] {
            for letter in batch {
                let converted = convert(Holds::Letter, &letter.encode_to_vec().into()).unwrap();
                regions.post(REGION.parse().unwrap(), Letter::decode(converted).unwrap());
            }
            (0..4).for_each(|_| drop(regions.step(&[], true)));
        }
        for (_, record) in regions.records() {
            assert_eq!(
                (&record.unknown_letters[..], &record.held[..], &regions.faults[..]),
                (&[][..], &[][..], &[][..])
            );
            assert_eq!(
                record.entities.iter().flat_map(|it| it.components.keys()).find(|key| key.contains('.')),
                None
            );
        }
        Self(regions)
    }

    fn find(&self, name: &str) -> Option<&EntityRecord> {
        self.0.records().flat_map(|(_, record)| &record.entities).find(|entity| entity.id == id(name))
    }

    fn wood_of(&self, name: &str) -> u32 {
        self.find(name).unwrap().slots(names::BAG).map(|(_, stack)| stack.quantity).sum()
    }

    fn notices_of(&self, name: &str) -> impl Iterator<Item = &notice::Body> {
        self.find(name).unwrap().character.iter().flat_map(|it| &it.notices).flat_map(|it| &it.body)
    }
}

#[test]
fn every_kind_of_entity_loads() {
    let world = World::after(Vec::new());
    for (name, components) in [
        ("Cy", &["cooldowns", "entrance", "harvesting", "health", "movement", "resources", "trade"][..]),
        ("wolf", &["health", "mind", "movement", "nav_agent"]),
        ("item", &["ground_item"]),
        ("crate", &["body"]),
        ("arrow", &["projectile"]),
        ("chest", &[]),
    ] {
        let found = &world.find(name).unwrap().components;
        assert!(components.iter().all(|it| found.contains_key(*it)), "{name} has {:?}", found.keys());
    }
    assert_eq!(Vec::from_iter(world.find("Cy").unwrap().slots("escrow")), [(&0, &stack("wood", 4))]);
    // A stump takes its object's id.
    assert!(
        world.0.records().flat_map(|(_, it)| &it.entities).any(|it| it.components.contains_key("depleted"))
    );
}

#[test]
fn items_in_every_kind_of_letter_arrive() {
    let (wood, outcome) = (|quantity| Some(stack("wood", quantity)), HarvestOutcome::Completed.into());
    let world = World::after(vec![
        letter("Ada", Body::Gift(v1::Gift { reply_to: reply_to("Bo"), items: wood(1), from_slot: 0 })),
        letter(
            "",
            Body::GroundItemClaim(v1::GroundItemClaim { reply_to: reply_to("Ada"), ground_item: id("item") }),
        ),
        letter(
            "Ada",
            Body::Settlement(v1::Settlement {
                result: Some(CommandResult::default()),
                enclosed: wood(4),
                preferred_slot: Some(0),
            }),
        ),
        letter("Ada", Body::HarvestEnded(HarvestEnded { object: None, outcome, items: wood(8) })),
        trade(
            "Ada",
            Step::Verdict(v1::Verdict {
                outcome: TradeOutcome::Completed.into(),
                enclosed: vec![stack("wood", 16)],
            }),
        ),
        order("Ada", vec![Kind::Deliver(stack("wood", 32)), Kind::Give(stack("wood", 64))]),
        letter("Ada", Body::Grant(v2::Grant { items: vec![stack("wood", 128)], ..Default::default() })),
        // These two end with Bo.
        trade(
            "Ada",
            Step::Pledge(v1::Pledge {
                enclosed: vec![stack("wood", 10)],
                wanted: vec![ItemStack::default()],
            }),
        ),
        order("Cy", vec![Kind::Take(v1::Take { item: "wood".into(), quantity: 5, to: id("Bo") })]),
    ]);
    assert_eq!(["Ada", "Bo", "Cy"].map(|name| world.wood_of(name)), [9 + 255, 9 + 15, 4]);
}

#[test]
fn every_other_kind_of_letter_is_understood() {
    let line =
        Some(ChatLine { channel: ChatChannel::Whisper.into(), text: "psst".into(), ..Default::default() });
    let effect =
        |target, kind| letter("", Body::Effect(v1::Effect { target: id(target), hops: 1, kind: Some(kind) }));
    let origin = Some(v1::Origin { spawner: "gone".into(), ..Default::default() });
    let world = World::after(vec![
        effect("Ada", effect::Kind::Hit(hit(10.0))),
        effect("crate", effect::Kind::Push(Vector3 { x: 3.0, y: 0.0, z: 0.0 })),
        letter("Ada", Body::Whisper(v1::Whisper { reply_to: reply_to("Bo"), line })),
        trade("Ada", Step::Proposal(FOR_EVER)),
        trade("Ada", Step::Stance(v1::Stance { version: 3, ..Default::default() })),
        trade("Ada", Step::Ending(TradeOutcome::TimedOut.into())),
        letter("", Body::ObjectClaim(v1::ObjectClaim { reply_to: reply_to("Ada"), object: None })),
        letter("", Body::Vacancy(v1::Vacancy { origin, due_at_millis: 0 })),
        letter("", Body::InstanceClosed(Default::default())),
        letter("", Body::CloseInstance(Default::default())),
        letter("Ada", Body::Recall(Default::default())),
    ]);
    assert_eq!(component(world.find("Ada").unwrap(), "health"), Some(90.0));
    let heard = Vec::from_iter(world.notices_of("Ada"));
    assert!(
        matches!(
            heard[..],
            [notice::Body::Whisper(_), notice::Body::TradeEnded(_), notice::Body::HarvestEnded(_)]
        ),
        "{heard:?}"
    );
}

#[test]
fn every_task_of_a_script_is_carried_out() {
    let write = |name: &str, operation| {
        Kind::Write(v1::Write { field: format!("value:{name}"), operation: Some(operation) })
    };
    let event = |name: &str| ScriptEvent { name: name.into(), data: Some(7.0.into()) };
    let world = World::after(vec![
        order(
            "Ada",
            vec![
                write("count", Operation::Set(1.0.into())),
                write("count", Operation::Add(2.0)),
                write("list", Operation::Append("a".into())),
                write("list", Operation::Append("b".into())),
                write("list", Operation::Remove("a".into())),
                Kind::Act(v1::Act { action: Some(event("poke")), bubbles: false }),
                Kind::Hit(hit(25.0)),
                Kind::Message(event("hello")),
                Kind::Say("hello".into()),
                Kind::Identify("key".into()),
                Kind::Teleport(v2::Teleport {
                    zone: "overworld".into(),
                    point: Some(Point { x: 90.0, z: 90.0 }),
                }),
            ],
        ),
        order("Bo", vec![Kind::Kick(Error::new(ErrorCode::Kicked, "out"))]),
        order("wolf", vec![Kind::Attack(id("Cy"))]),
        order("chest", vec![Kind::Destroy(Default::default())]),
        order("item", vec![Kind::ForceHandoff(Default::default())]),
    ]);
    let ada = world.find("Ada").unwrap();
    let values = ["count", "list", "poked"]
        .map(|name| Value::from_message(&ada.fields[&Field::Value(name.into()).to_string()]).unwrap());
    assert_eq!(values, [3.0.into(), Value::List(["b".into()].into()), 7.0.into()]);
    assert_eq!((component(ada, "health"), ada.position.unwrap().x), (Some(75.0), 90.0));
    assert_eq!((world.notices_of("Ada").count(), world.0.speeches.len()), (1, 1));
    assert!(world.find("Bo").unwrap().character.as_ref().unwrap().kicked.is_some());
    assert!(world.find("wolf").unwrap().components["mind"].windows(16).any(|it| it == id("Cy")));
    assert!(world.find("chest").is_none() && world.find("item").unwrap().handoffs > 0);
}

#[test]
fn a_regions_own_record_loads() {
    let origin = v1::Origin { spawner: "gone".into(), member: 3, placement: 1 };
    let party = v1::Party { members: vec![id("Ada")], gathers_until_millis: 5, sent: 1 };
    let entrance = Some(v1::Entrance { region: REGION.into(), ..Default::default() });
    let old = v1::Record {
        format: 1,
        seeded: vec![origin.clone()],
        vacancies: vec![v1::Vacancy { origin: Some(origin), due_at_millis: 1 }],
        gates: [("door".into(), v1::Gate { parties: [(1, party)].into() })].into(),
        instance: Some(v1::InstanceRecord {
            entrance,
            admitted: 2,
            absent: vec![id("Bo")],
            ..Default::default()
        }),
        ..Default::default()
    };
    let record = Record::decode(convert(Holds::Record, &old.encode_to_vec().into()).unwrap()).unwrap();
    let prepared = ENGINE.prepare(&Arc::new(scripted(GAME, "")), REGION.parse().unwrap()).unwrap();
    let saved =
        prepared.load(vec![("region".into(), record.clone())], 0, 0).unwrap().checkpoint().state.unwrap();
    assert_eq!(record.resources.len(), 3);
    for (name, converted) in &record.resources {
        assert_eq!(
            codec::decode::<Value>(&saved.resources[name]).unwrap(),
            codec::decode(converted).unwrap(),
            "{name}"
        );
    }
}
