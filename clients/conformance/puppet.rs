//! The puppet of the Rust SDK.

use std::{fmt::Debug, str::FromStr, time::Instant};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{FutureExt, TryFutureExt, future::BoxFuture};
use marchland_client::{
    Client, ClientError, Login, Pending, Scene, Status,
    protocol::{OwnState, Value},
    space::{Intent, Land, Mover, Solid, Vec2, Vec3},
};
use prost::Message;

type Answer = BoxFuture<'static, Result<String, ClientError>>;

#[tokio::main]
async fn main() {
    let mut client = None;
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let (number, request) = line.split_once(' ').unwrap();
        let answer = match Vec::from_iter(request.split(' '))[..] {
            ["connect", urls, name, ref token @ ..] => {
                let connected = Client::connect_any(
                    urls.split(',').map(String::from).collect(),
                    Login::token(token.concat()).name(name),
                )
                .await;
                at_once(connected.map(|it| client.insert(it).read(|scene| scene.character().to_string())))
            }
            ref words => act(client.as_ref().unwrap(), words),
        };
        let number = number.to_owned();
        tokio::spawn(answer.map(move |outcome| match outcome {
            Ok(words) => println!("{number} ok {words}"),
            Err(cause) => println!("{number} error {}", code(&cause)),
        }));
    }
}

fn act(client: &Client, words: &[&str]) -> Answer {
    let done = |pending: Pending| pending.map_ok(|_| String::new()).boxed();
    match *words {
        ["status"] => at_once(Ok(match client.status() {
            Status::Closed(cause) => format!("closed {}", code(&cause)),
            other => format!("{other:?}").to_lowercase(),
        })),
        ["steer", x, z] => {
            client.steer(Intent::walk(Vec2::new(read(x), read(z))));
            at_once(Ok(String::new()))
        }
        ["emit", name, text] => client
            .emit(name, text)
            .map_ok(|it| it.reply.as_ref().and_then(Value::as_text).unwrap_or("").into())
            .boxed(),
        ["move", from, to] => done(client.move_items(read(from), read(to))),
        ["drop", slot, quantity] => done(client.drop_items(read(slot), read(quantity))),
        ["open-trade", id] => done(client.open_trade(read(id))),
        ["add-to-trade", slot, quantity] => done(client.add_to_trade(read(slot), read(quantity))),
        ["confirm-trade", revision] => done(client.confirm_trade(read(revision))),
        ["leave"] => {
            let client = client.clone();
            async move { client.leave().await.map(|()| String::new()) }.boxed()
        }
        _ => at_once(Ok(client.read(|scene| look(scene, words)).unwrap_or_default())),
    }
}

fn look(scene: &Scene, words: &[&str]) -> Option<String> {
    let (now, replica) = (Instant::now(), scene.replica());
    Some(match *words {
        ["own"] => format!(
            "{} {} {}",
            xyz(scene.position()),
            xyz(scene.own_pose(now).position),
            scene.own().handoffs
        ),
        ["entity", id] => {
            let entity = replica.entity(read(id))?;
            format!(
                "{} {}",
                xyz(scene.pose_of(now, entity).position),
                entity.solid().map_or("open", |_| "solid")
            )
        }
        ["value", id, name] => replica.value(read(id), name)?.as_text()?.into(),
        ["bag"] => scene
            .inventory()
            .iter()
            .map(|(slot, it)| format!("{slot}:{}:{} ", it.item, it.quantity))
            .collect(),
        ["trade"] => scene.trade().map(|trade| {
            trade
                .theirs
                .iter()
                .fold(trade.revision.to_string(), |all, it| format!("{all} {}:{}", it.item, it.quantity))
        })?,
        ["models"] => {
            let models = replica.chunks().flat_map(|chunk| &chunk.solids).filter_map(Solid::model);
            std::collections::BTreeSet::from_iter(models.filter(|&it| replica.mesh(it).is_some()))
                .len()
                .to_string()
        }
        ["sweep", x, y, z, to_x, to_y, to_z, radius] => {
            let [from, to] = [[x, y, z], [to_x, to_y, to_z]].map(|it| Vec3::from(it.map(read)));
            replica.sweep(from, to, read(radius), |_| true)?.share.to_string()
        }
        ["step", state, ref inputs @ ..] => {
            let own = OwnState::decode(&BASE64_STANDARD.decode(state).unwrap()[..]).unwrap();
            let mut mover = Mover::from(&own);
            let step = |input: &&str| {
                let it = Vec::from_iter(input.split(',').map(read::<f32>));
                let mut intent = Intent::walk(Vec2::new(it[0], it[2])).rising(it[1]).aiming(it[3], it[4]);
                (intent.sprint, intent.jump) = (it[5] > 0.0, it[6] > 0.0);
                mover.step(intent, &own.movement.unwrap(), replica);
                let Mover { position, yaw, energy, motion, .. } = mover;
                format!("{} {yaw} {energy} {}", xyz(position), xyz(motion.velocity)).replace(' ', ",") + " "
            };
            inputs.iter().map(step).collect()
        }
        _ => panic!("no such request: {words:?}"),
    })
}

fn code(cause: &ClientError) -> &'static str {
    match cause {
        ClientError::BadMessage(_) => "BAD_MESSAGE",
        ClientError::Closed => "CLOSED",
        _ => cause.code().map_or("UNREACHABLE", |code| code.name()),
    }
}

fn at_once(outcome: Result<String, ClientError>) -> Answer {
    std::future::ready(outcome).boxed()
}

fn read<T: FromStr<Err: Debug>>(word: &str) -> T {
    word.parse().unwrap()
}

fn xyz(Vec3 { x, y, z }: Vec3) -> String {
    format!("{x} {y} {z}")
}
