//! The Rust SDK's `Client`, on the real binary.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use marchland_client::{
    Changes, Client, ClientError, Listener, Login, Membership, Scene, Status, create_character, create_guest,
    list_characters,
};
use marchland_protocol::{ChatChannel, EntityKind, ErrorCode, HarvestOutcome};
use marchland_space::{Intent, Vec2, Vec3Swizzles};
use tempfile::TempDir;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    time::sleep_until,
};
use tokio_util::task::AbortOnDropHandle;

use super::game_folder;
use crate::support::{
    binary::{Running, url},
    eventually, patiently,
    servers::free_ports,
};

/// Players start 12 m west of a border. A wall runs north-east from just before it.
const GAME: &str = r#"
    view.distance = 1
    items.berries = {}
    players.starting_items = { berries = 5 }
    players.reach = 24
    objects.bush = { per_chunk = [40, 40], resource = "berries", yields = [2, 2], harvest_time = 2.5, respawn_time = 600 }

    [zones.overworld]
    bounds.size = [200, 200]
    terrain.amplitude = 2
    objects = ["bush"]
    spawn = { centre = [-12, 30], size = [1, 1] }
    solids.wall = { at = [-2, 30], yaw = 30, shape = { width = 16, depth = 1, height = 3 } }
"#;

struct World {
    port: u16,
    _running: Running,
    _folders: [TempDir; 2],
}

async fn world(args: &str) -> World {
    let (port, data, game) = (free_ports(2), TempDir::new().unwrap(), game_folder(GAME));
    let running = Running::dev(port, data.path(), &format!("--game {} {args}", game.path().display())).await;
    World { port, _running: running, _folders: [data, game] }
}

pub async fn join(ports: &[u16], name: &str) -> Client {
    let join = async {
        let client =
            Client::connect_any(ports.iter().copied().map(url).collect(), Login::guest(name)).await?;
        client.ready().await.map(|()| client)
    };
    patiently("a view", join).await.unwrap()
}

pub async fn until(client: &Client, holds: impl FnMut(&Scene) -> bool) {
    patiently("the scene", client.until(holds)).await.unwrap();
}

pub fn record<T: Send + 'static, Found: IntoIterator<Item = T>>(
    client: &Client,
    find: impl Fn(&Changes) -> Found + Send + 'static,
) -> (Arc<Mutex<Vec<T>>>, Listener) {
    let found = Arc::<Mutex<Vec<T>>>::default();
    (Arc::clone(&found), client.on_change(move |_, changes| found.lock().unwrap().extend(find(changes))))
}

/// Carries one connection to `port`, with a delay each way, until it is dropped.
pub async fn proxy(port: u16, delay: Duration) -> (u16, AbortOnDropHandle<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let own_port = listener.local_addr().unwrap().port();
    let carry = async move {
        let (mut near, mut far) =
            (listener.accept().await.unwrap().0, TcpStream::connect(("127.0.0.1", port)).await.unwrap());
        let ((from_near, to_near), (from_far, to_far)) = (near.split(), far.split());
        tokio::join!(delayed(from_near, to_far, delay), delayed(from_far, to_near, delay));
    };
    (own_port, AbortOnDropHandle::new(tokio::spawn(carry)))
}

async fn delayed(mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin, delay: Duration) {
    let (queue, mut due) = mpsc::channel(1024);
    let read = async move {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = from.read(&mut buffer).await {
            let _ = queue.send((Instant::now() + delay, buffer[..count].to_vec())).await;
        }
    };
    let write = async move {
        while let Some((at, bytes)) = due.recv().await {
            sleep_until(at.into()).await;
            let _ = to.write_all(&bytes).await;
        }
    };
    tokio::join!(read, write);
}

#[tokio::test]
async fn prediction_holds_along_a_wall_and_over_a_border_with_150_ms_of_round_trip() {
    let world = world("").await;
    let (port, _proxy) = proxy(world.port, Duration::from_millis(75)).await;
    let ada = join(&[port], "Ada").await;
    ada.inspect(true).await.unwrap();
    let (corrections, _listener) = record(&ada, |changes| [changes.correction]);
    let (inspections, _listener) = record(&ada, |changes| changes.inspection.clone());

    let start = ada.read(|scene| scene.position());
    // It waits for the server now and then, so that a busy machine drops none of its inputs.
    until(&ada, |scene| {
        let lead = scene.own_pose(Instant::now()).position.distance(scene.position());
        ada.steer(Intent::walk(if lead < 2.5 { Vec2::X } else { Vec2::ZERO }));
        scene.position().x > 12.0
    })
    .await;

    let worst = corrections.lock().unwrap().iter().copied().fold(0.0, f32::max);
    assert!(worst < 0.1, "a correction of {worst} m");
    ada.read(|scene| {
        assert!((scene.position().z - start.z).abs() > 2.0, "the wall turned it aside");
        assert_eq!(scene.own().handoffs, 1);
        assert!(scene.round_trip() >= Some(Duration::from_millis(150)));

        let inspections = inspections.lock().unwrap();
        let [handoff] = &Vec::from_iter(inspections.iter().flat_map(|it| &it.handoffs))[..] else {
            panic!("{inspections:?}")
        };
        assert_eq!(handoff.entity, scene.welcome().character);
        assert_eq!((handoff.from.unwrap().x, handoff.to.unwrap().x), (-1, 0));
        assert!(inspections.iter().flat_map(|it| &it.regions).any(|it| it.running && !it.node.is_empty()));
    });
    assert!(ada.traffic().sent > 0 && ada.traffic().received > ada.traffic().sent);
}

#[tokio::test]
async fn commands_are_futures_with_coded_errors_and_outlast_their_connection() {
    let world = world("").await;
    let (port, proxy) = proxy(world.port, Duration::from_millis(20)).await;
    let ada = join(&[port, world.port], "Ada").await;
    let (resumes, _listener) = record(&ada, |changes| changes.resumed_after.clone());
    let (objects, _listener) = record(&ada, |changes| changes.view.objects.clone());
    assert_eq!(ada.use_item(9).await.unwrap_err().code(), Some(ErrorCode::InvalidSlot));

    let large = [(); 5].map(|()| ada.emit("unheard-of", "x".repeat(15_000).as_str()));
    for event in large {
        assert_eq!(event.await.unwrap_err().code(), Some(ErrorCode::Unsupported));
    }
    let huge = "x".repeat(100_000);
    assert_eq!(ada.emit("a", huge.as_str()).await.unwrap_err().code(), Some(ErrorCode::InvalidValue));
    assert_eq!(ada.say(ChatChannel::Near, huge).await.unwrap_err().code(), Some(ErrorCode::InvalidText));

    // It takes longer than the server waits for a heartbeat.
    let bush = ada.read(|scene| scene.replica().objects_near(scene.position().xz(), 20.0).next().unwrap().0);
    assert_eq!(patiently("a harvest", ada.harvest(bush)).await.unwrap().outcome(), HarvestOutcome::Completed);
    until(&ada, |_| *objects.lock().unwrap() == [bush]).await;

    let drops = [(); 3].map(|()| ada.drop_items(0, 2));
    drop(proxy);
    for dropped in drops {
        assert_eq!(patiently("a result", dropped).await.unwrap().items.unwrap().quantity, 2);
    }
    patiently("the new view", ada.ready()).await.unwrap();
    assert_eq!((ada.read(|scene| scene.inventory()[&0].quantity), resumes.lock().unwrap().len()), (1, 1));

    patiently("leaving", ada.leave()).await.unwrap();
    assert_eq!(ada.status(), Status::Closed(ClientError::Closed));
    assert_eq!(ada.use_item(0).await, Err(ClientError::Closed));
}

#[tokio::test]
async fn leaving_while_the_connection_is_down_says_that_the_character_lingers() {
    let world = world("").await;
    let (port, proxy) = proxy(world.port, Duration::ZERO).await;
    let ada = join(&[port], "Ada").await;
    drop(proxy);
    until(&ada, |_| ada.status() == Status::Resuming).await;
    assert!(ada.leave().await.unwrap_err().to_string().contains("lingers"));
}

#[tokio::test]
async fn a_live_query_reports_who_comes_and_goes_and_its_callback_may_use_the_client() {
    let world = world("").await;
    let ada = join(&[world.port], "Ada").await;
    let ((reports, mut reported), greeter) = (mpsc::unbounded_channel(), ada.clone());
    let _query = ada.query(
        |scene, it| {
            let is_near = it.position().distance(scene.position()) < 4.0;
            it.kind() == EntityKind::Player && it.id != scene.character() && is_near
        },
        move |membership| match membership {
            Membership::Entered(player) => {
                drop(greeter.give_items(0, 1, player.id));
                reports.send((player.id, true)).unwrap();
            }
            Membership::Left(id) => reports.send((id, false)).unwrap(),
            _ => {}
        },
    );

    let bo = join(&[world.port], "Bo").await;
    let id = bo.read(|scene| scene.character());
    assert_eq!(patiently("an entry", reported.recv()).await, Some((id, true)));
    until(&bo, |scene| scene.inventory()[&0].quantity == 6).await;
    bo.steer(Intent::walk(-Vec2::X));
    assert_eq!(patiently("an exit", reported.recv()).await, Some((id, false)));
}

#[tokio::test]
async fn a_client_keeps_to_its_gateways_limits_however_it_is_called() {
    let world = world("--max-messages-per-second 8 --max-message-bytes 8192").await;
    let ada = join(&[world.port], "Ada").await;
    let _resumes = ada.on_change(|_, changes| assert_eq!(changes.resumed_after, None));
    assert_eq!(ada.read(|scene| scene.welcome().limits.unwrap().messages_per_second), 8);
    // Each of these would be a message.
    for on in [true, false].repeat(100) {
        ada.inspect(on).await.unwrap();
        tokio::task::yield_now().await;
    }
    let long = "x".repeat(40_000);
    assert_eq!(ada.find_player(&long).await.unwrap_err().code(), Some(ErrorCode::NoSuchTarget));
    assert_eq!(ada.unequip(&long).await.unwrap_err().code(), Some(ErrorCode::Unsupported));
}

#[tokio::test]
async fn a_guest_can_have_its_token_before_it_takes_a_name() {
    let world = world("").await;
    let (address, guest) = (url(world.port), create_guest(&url(world.port)).await.unwrap());
    assert_eq!(list_characters(&address, &guest.token).await.unwrap().characters, []);
    create_character(&address, &guest.token, "Ada", "").await.unwrap();
    assert_eq!(list_characters(&address, &guest.token).await.unwrap().characters[0].name, "Ada");
}

#[tokio::test]
async fn a_full_gateway_says_when_to_try_again() {
    let world = world("--max-connections 1").await;
    let (ada, address) = (join(&[world.port], "Ada").await, url(world.port));
    let refusal = Client::connect(&address, Login::guest("Bo")).await.err().unwrap();
    assert_eq!(
        (refusal.code(), refusal.retry_after()),
        (Some(ErrorCode::Full), Some(Duration::from_secs(5)))
    );

    ada.leave().await.unwrap();
    eventually("room", async || Client::connect(&address, Login::guest("Bo")).await.ok()).await;
}

#[tokio::test]
async fn a_server_of_another_version_is_named_so() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = url(listener.local_addr().unwrap().port());
    let refuse =
        axum::routing::get(async || (axum::http::StatusCode::BAD_REQUEST, "it speaks marchland.v9\n"));
    tokio::spawn(axum::serve(listener, axum::Router::new().route("/ws", refuse)).into_future());
    let refusal = Client::connect(&address, Login::guest("Ada")).await.err().unwrap();
    assert!(matches!(refusal, ClientError::WrongVersion(_)) && !refusal.is_retryable(), "{refusal}");
}
