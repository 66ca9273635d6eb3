//! Walks to the nearest bush and harvests it. Start a world, then:
//!
//!     cargo run --release -p marchland-client --example gather -- ws://127.0.0.1:7800/ws

use std::time::Instant;

use marchland_client::{
    Client, Login, Scene,
    space::{Intent, ObjectId, Vec3, Vec3Swizzles},
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).unwrap_or_else(|| "ws://127.0.0.1:7800/ws".into());
    // Names are unique, and with none the server makes one up.
    let client = Client::connect(&url, Login::guest("")).await?;
    client.ready().await?;

    let (bush, place) = client.read(nearest_bush).ok_or("no bush in sight")?;
    let walk = client.until(|scene| {
        let way = (place - scene.own_pose(Instant::now()).position).xz();
        client.steer(if way.length() > 3.0 { Intent::walk(way) } else { Intent::default() });
        scene.position().xz().distance(place.xz()) <= 3.0
    });
    walk.await?;

    let ended = client.harvest(bush).await?;
    println!("{:?}: {:?}", ended.outcome(), ended.items);
    Ok(client.leave().await?)
}

fn nearest_bush(scene: &Scene) -> Option<(ObjectId, Vec3)> {
    let (replica, here) = (scene.replica(), scene.position());
    (replica.objects_near(here.xz(), 100.0))
        .filter(|(id, object)| {
            scene.catalogue().objects[object.kind].id == "bush" && !replica.is_depleted(*id)
        })
        .map(|(id, object)| (id, object.position))
        .min_by(|(_, a), (_, b)| a.distance(here).total_cmp(&b.distance(here)))
}
