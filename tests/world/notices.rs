//! Notices that pile up.

use marchland_client::Login;
use marchland_protocol::{ClientMessage, Command, ErrorCode, Value, notice::Body};

use super::emit;
use crate::support::{
    cluster::VIRTUAL,
    games::{at, scripted},
};

const SCRIPT: &str = r#"
Events.onClient("talk", function() return string.rep("x", 1000) end)
Events.onClient("write", function(_, letters)
	for number = 1, letters.count do letters.to:message("letter", number) end
end)
"#;

#[tokio::test(start_paused = true)]
async fn a_client_that_never_acknowledges_is_closed_and_little_has_been_saved_for_it() {
    let cluster = VIRTUAL.start(scripted("", SCRIPT)).await;
    let (clock, eve) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
    let id = eve.id();
    eve.stop_acknowledging();
    for number in 1..=300 {
        let command = Command { number, action: Some(emit("talk", true)) };
        eve.send(ClientMessage { commands: vec![command], ..ClientMessage::default() });
        clock.ticks(1).await;
    }
    let reason = eve.reason_for_goodbye().await;
    assert!(reason.code() == ErrorCode::LimitExceeded && reason.message.contains("notice_ack"), "{reason:?}");
    assert!(prost::Message::encoded_len(&cluster.offline_record(id).await) < 70_000);
}

#[tokio::test(start_paused = true)]
async fn each_message_arrives_or_is_counted_as_missed() {
    let cluster = VIRTUAL.start(scripted("", SCRIPT)).await;
    for (count, are_all_kept) in [(1000, true), (3000, false)] {
        let (ada, bo) = (cluster.join(at(9.0, 9.0)).await, cluster.join(at(9.0, 9.0)).await);
        let (id, token) = (bo.id(), bo.token());
        bo.leave();
        cluster.offline_record(id).await;
        ada.command(emit(
            "write",
            Value::table([("to", Value::entity(id)), ("count", f64::from(count).into())]),
        ))
        .await
        .unwrap();

        let notices = cluster.log_in(Login::token(token)).await.history(|history| history.notices.clone());
        let arrived = notices.iter().filter(|it| matches!(it, Body::ScriptEvent(_))).count() as u32;
        let missed: u32 =
            notices.iter().map(|it| if let Body::Missed(missed) = it { missed.count } else { 0 }).sum();
        assert_eq!((arrived + missed, missed == 0), (count, are_all_kept));
    }
}
