//! Walks to the nearest bush and harvests it. Start a world, then:
//!
//!     cargo run --release -p marchland-client --example gather -- ws://127.0.0.1:7800/ws

use marchland_client::{
    Client, Login,
    protocol::{StartHarvest, command::Action, notice::Body},
    space::{Intent, Vec3Swizzles},
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = std::env::args().nth(1).unwrap_or_else(|| "ws://127.0.0.1:7800/ws".into());
    let mut client = Client::connect(&url, Login::guest("Ada")).await?;
    while !client.session().is_ready() {
        client.next().await?;
    }

    let (session, here) = (client.session(), client.session().position());
    let (bush, place) = (session.replica().objects_near(here.xz(), 100.0))
        .filter(|(id, object)| {
            session.catalogue().objects[object.kind].id == "bush" && !session.replica().is_depleted(*id)
        })
        .map(|(id, object)| (id, object.position))
        .min_by(|(_, a), (_, b)| a.distance(here).total_cmp(&b.distance(here)))
        .ok_or("no bush in sight")?;

    // A message comes every tick, so one step for each is full speed.
    while client.session().position().distance(place) > 3.0 {
        let direction = (place - client.session().position()).xz();
        client.session_mut().step(Intent::walk(direction));
        client.next().await?;
    }

    client.session_mut().command(Action::StartHarvest(StartHarvest { object: Some(bush.into()) }));
    loop {
        client.session_mut().keep_harvesting();
        for notice in client.next().await?.notices {
            match notice.body {
                Some(Body::Result(result)) => result.refusal.map_or(Ok(()), Err)?,
                Some(Body::HarvestEnded(ended)) => {
                    println!("{:?}: {:?}", ended.outcome(), ended.items);
                    return Ok(client.leave().await?);
                }
                _ => {}
            }
        }
    }
}
