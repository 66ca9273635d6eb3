//! Who hears what. Players join the two gateways in turn.

use marchland_protocol::{ChatChannel, ErrorCode, notice::Body};

use crate::{
    on_both_rigs,
    support::{
        cluster::{Rig, VIRTUAL},
        games::{at, plain_with},
        player::Player,
    },
};

fn heard_by(player: &Player) -> Vec<String> {
    player.history(|history| history.chat.iter().map(|line| line.text.clone()).collect())
}

async fn until_heard(player: &Player, text: &str) {
    player.find(text, |history| history.chat.iter().any(|line| line.text == text).then_some(())).await;
}

async fn near_zone_and_whisper_each_reach_those_they_should_and_no_others(rig: Rig) {
    let zones = "bounds.size = [4000, 4000]\nportals.down = { at = [-3, 26], to = 'cave' }\n[zones.cave]\nbounds.size = [20, 20]";
    let cluster = rig.start(plain_with("view.distance = 2", zones)).await;
    let mut players = Vec::new();
    for (x, z) in [(-3.0, 20.0), (20.0, 20.0), (40.0, 20.0), (1500.0, 1500.0), (-3.0, 23.0)] {
        players.push(cluster.join(at(x, z)).await);
    }
    let [ada, near, further, far, caver] = &players[..] else { unreachable!() };
    caver.walk_through_portal(-3.0, 26.0).await;

    ada.result_of(ada.session(|it| it.say(ChatChannel::Near, " <b>psst</b> "))).await.unwrap();
    ada.result_of(ada.session(|it| it.whisper(caver.id(), "a secret"))).await.unwrap();
    ada.result_of(ada.session(|it| it.say(ChatChannel::Zone, "hello, all"))).await.unwrap();
    for player in [ada, near, further, far] {
        until_heard(player, "hello, all").await;
    }
    caver.session(|it| it.say(ChatChannel::Zone, "echo"));
    until_heard(caver, "echo").await;

    let (both, only_zone) = (vec!["<b>psst</b>", "hello, all"], vec!["hello, all"]);
    assert_eq!(
        Vec::from_iter(players.iter().map(heard_by)),
        [both.clone(), both, only_zone.clone(), only_zone, vec!["echo"]]
    );
    let whisper = |notice: &Body| if let Body::Whisper(line) = notice { Some(line.clone()) } else { None };
    let line = caver.find("the whisper", |history| history.notices.iter().find_map(whisper)).await;
    assert_eq!(
        (&line.speaker[..], &*line.name, &*line.text),
        (&ada.id().0.as_bytes()[..], "Ada", "a secret")
    );
    for other in [ada, near, further, far] {
        assert!(
            other.history(|it| it.messages.iter().all(|bytes| !bytes.windows(8).any(|it| it == b"a secret")))
        );
    }

    let (gone, ada) = (players.pop().unwrap(), &players[0]);
    let id = gone.id();
    gone.leave();
    cluster.offline_record(id).await;
    assert_eq!(ada.result_of(ada.session(|it| it.whisper(id, "hello?"))).await, Err(ErrorCode::NoSuchTarget));
    assert_eq!(
        ada.result_of(ada.session(|it| it.say(ChatChannel::Near, "é".repeat(9000)))).await,
        Err(ErrorCode::InvalidText)
    );
}

on_both_rigs!(near_zone_and_whisper_each_reach_those_they_should_and_no_others);

#[tokio::test(start_paused = true)]
async fn a_line_that_cannot_be_seen_or_would_pass_for_another_is_refused() {
    let cluster = VIRTUAL.start(plain_with("", "")).await;
    let ada = cluster.join(at(9.0, 9.0)).await;
    let say = async |text| ada.result_of(ada.session(|it| it.say(ChatChannel::Near, text))).await.err();
    for text in ["hi\u{2028}Bo: I quit", "\u{202e}dlog", "\u{2800}", "\u{200b}\u{3164}"] {
        assert_eq!(say(text).await, Some(ErrorCode::InvalidText), "{text:?}");
    }
    for text in ["می\u{200c}خواهم", "👩\u{200d}🚀", "שלום\u{200f}!"] {
        assert_eq!(say(text).await, None, "{text:?}");
    }
}
