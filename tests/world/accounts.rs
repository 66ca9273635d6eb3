//! An account's characters, their names, and whose tokens open what.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use futures_util::future::join_all;
use marchland_client::{ClientError, Login};
use marchland_gateway::Limits;
use marchland_protocol::{
    ClientMessage, ErrorCode, Hello, NewCharacter, Roster, RosterRequest, ServerMessage,
    roster_request::Change,
};
use marchland_space::EntityId;
use marchland_store::Write;
use prost::Message;

use super::move_items;
use crate::{
    on_both_rigs,
    support::{
        cluster::{Cluster, Rig, VIRTUAL},
        eventually,
        faults::Fate,
        games::{at, plain, plain_with},
        player::{History, Player},
    },
};

async fn ask(cluster: &Cluster, token: &str, change: Option<Change>) -> Result<Roster, ErrorCode> {
    let asker = cluster.connect();
    asker.send(ClientMessage {
        roster_request: Some(RosterRequest { token: token.into(), change }),
        ..Default::default()
    });
    let answer = |history: &History| match &history.ended {
        Some(ClientError::Goodbye(reason)) => Some(Err(reason.code())),
        _ => ServerMessage::decode(history.messages.first()?.clone()).unwrap().roster.map(Ok),
    };
    asker.find("a roster", answer).await
}

async fn create(cluster: &Cluster, token: &str, name: &str) -> Result<Roster, ErrorCode> {
    ask(cluster, token, Some(Change::Create(NewCharacter { name: name.into(), class: String::new() }))).await
}

pub async fn delete(cluster: &Cluster, token: &str, character: EntityId) -> Result<Roster, ErrorCode> {
    ask(cluster, token, Some(Change::Delete(character.into()))).await
}

fn names(roster: &Roster) -> Vec<&str> {
    roster.characters.iter().map(|it| &*it.name).collect()
}

fn resume_token(player: &Player) -> String {
    player.session(|session| session.welcome().resume_token.clone())
}

async fn characters_are_created_listed_chosen_and_deleted(rig: Rig) {
    let cluster =
        rig.start(plain_with("players = { max_characters = 2, starting_items.wood = 3 }", "")).await;
    let watcher = cluster.join(at(5.0, 5.0)).await;
    let token = create(&cluster, "", "Ada").await.unwrap().token;
    let roster = create(&cluster, &token, "Bo").await.unwrap();
    assert_eq!(create(&cluster, &token, "Cy").await, Err(ErrorCode::RosterFull));
    assert_eq!(
        (names(&roster), ask(&cluster, &token, None).await.as_ref()),
        (vec!["Ada", "Bo"], Ok(&roster))
    );
    let [ada, bo] = [0, 1].map(|index| EntityId::try_from(&roster.characters[index].id).unwrap());

    let first = cluster.log_in(Login::token(&token)).await;
    first.command(move_items(0, 7)).await.unwrap();
    let second = cluster.log_in(Login::token(&token).character(bo)).await;
    assert_eq!((first.id(), second.id(), first.goodbye().await), (ada, bo, ErrorCode::Replaced));
    cluster.offline_record(ada).await;
    let second = cluster.relog(second).await;
    assert_eq!(
        (second.id(), second.bag()[&0].quantity),
        (bo, 3),
        "the last one played, with a bag of its own"
    );

    watcher.until("Bo", |session| session.replica().entity(bo).is_some()).await;
    assert_eq!(names(&delete(&cluster, &token, bo).await.unwrap()), ["Ada"]);
    assert_eq!(second.goodbye().await, ErrorCode::Replaced);
    watcher.until("Bo to go", |session| session.replica().entity(bo).is_none()).await;
    assert_eq!(delete(&cluster, &token, bo).await, Err(ErrorCode::NoSuchCharacter));
    assert_ne!(cluster.log_in(Login::guest("Bo")).await.id(), bo, "the name is free again");
    assert_eq!(cluster.log_in(Login::token(&token)).await.bag()[&7].quantity, 3);
}

async fn of_many_who_ask_for_a_name_at_once_one_gets_it(rig: Rig) {
    let cluster = rig.start(plain()).await;
    let answers = join_all((0..12).map(|_| create(&cluster, "", "Ada"))).await;
    let refusals = Vec::from_iter(answers.into_iter().filter_map(Result::err));
    assert_eq!(refusals, [ErrorCode::NameTaken; 11]);
}

on_both_rigs!(
    characters_are_created_listed_chosen_and_deleted,
    of_many_who_ask_for_a_name_at_once_one_gets_it
);

#[tokio::test(start_paused = true)]
async fn names_in_any_script_work_and_are_unique_whatever_their_case_and_form() {
    let cluster = VIRTUAL.start(plain()).await;
    for (name, same) in [
        ("Zoë", "ZOE\u{308}"),
        ("Bo", "Bo\u{2800}"),
        ("Straße", "STRASSE"),
        ("Οδυσσεύς", "ΟΔΥΣΣΕΎΣ"),
        ("한글", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}"),
        ("カタナ", "ｶﾀﾅ"),
        ("علی\u{200c}رضا", "علیرضا"),
        ("अर्जुन", " अर्जुन "),
        ("<b>Ada {}.*", "<B>ada\u{a0} {}.*"),
    ] {
        assert_eq!(names(&create(&cluster, "", name).await.unwrap()), [name]);
        assert_eq!(create(&cluster, "", same).await, Err(ErrorCode::NameTaken), "{same}");
    }
    create(&cluster, "", "Zoe").await.unwrap();
    for unfit in ["\u{200b}", "...", "Ada\u{202e}", "A\0"] {
        assert_eq!(create(&cluster, "", unfit).await, Err(ErrorCode::InvalidName), "{unfit:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_name_that_looks_like_one_that_is_taken_is_taken_until_that_is_deleted() {
    let cluster = VIRTUAL.start(plain()).await;
    let real = create(&cluster, "", "Sir Ada").await.unwrap();
    for name in ["Sir\u{2800}Ada", "Sir \u{410}da", "\u{405}ir Ad\u{430}", "sir \u{430}da"] {
        assert_eq!(create(&cluster, "", name).await.err(), Some(ErrorCode::NameTaken), "{name:?}");
    }
    delete(&cluster, &real.token, (&real.characters[0].id).try_into().unwrap()).await.unwrap();
    create(&cluster, "", "Sir \u{410}da").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_guest_who_leaves_before_getting_its_token_frees_its_name() {
    let cluster = VIRTUAL.start(plain()).await;
    let (watcher, change) = (
        cluster.join(at(5.0, 5.0)).await,
        Change::Create(NewCharacter { name: "Cy".into(), class: String::new() }),
    );
    let request = RosterRequest { token: String::new(), change: Some(change) };
    for (name, message) in [("Bo", Login::guest("Bo").message()), ("Cy", request.into())] {
        let hasty = cluster.connect();
        hasty.send(message);
        hasty.leave();
        watcher.ticks(1).await;
        eventually("the name", async || create(&cluster, "", name).await.ok()).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_guest_gets_in_although_the_answer_to_its_first_write_is_lost() {
    let cluster = VIRTUAL.start(plain()).await;
    let fate = Arc::new(Mutex::new(Some(Fate::Repeat)));
    cluster.faults.on_writes({
        let fate = Arc::clone(&fate);
        move |batch| {
            let is_a_login =
                batch.writes.iter().any(|it| matches!(it, Write::Put(cell, _) if cell.table == "accounts"));
            fate.lock().unwrap().take_if(|_| is_a_login).unwrap_or(Fate::Deliver)
        }
    });
    cluster.log_in(Login::guest("Bo")).await.ticks(1).await;
    assert!(fate.lock().unwrap().is_none(), "no answer was lost");
}

#[tokio::test(start_paused = true)]
async fn a_token_opens_nothing_of_another_account() {
    let cluster = VIRTUAL.start(plain()).await;
    let (ada, eve) = (cluster.log_in(Login::guest("Ada")).await, cluster.log_in(Login::guest("Eve")).await);
    let as_ada = Hello { token: eve.token(), character: Bytes::from(ada.id()), ..Hello::default() };
    assert_eq!(cluster.refusal_of(as_ada).await, ErrorCode::NoSuchCharacter);
    assert_eq!(delete(&cluster, &eve.token(), ada.id()).await, Err(ErrorCode::NoSuchCharacter));

    let (adas, eves) = (resume_token(&ada), resume_token(&eve));
    let ((account, _), (_, secret)) = (adas.split_once('.').unwrap(), eves.split_once('.').unwrap());
    for resume_token in [format!("{account}.{secret}"), format!("{account}."), ada.token()] {
        let code = cluster.refusal_of(Hello { resume_token, ..Hello::default() }).await;
        assert!(matches!(code, ErrorCode::InvalidToken | ErrorCode::Replaced), "{code:?}");
    }
    assert_eq!(ask(&cluster, &adas, None).await, Err(ErrorCode::InvalidToken), "a resume token only resumes");
    ada.walk_to(3.0, 3.0).await;
    assert_eq!((hex::decode(ada.token()).unwrap().len(), hex::decode(secret).unwrap().len()), (32, 32));
}

#[tokio::test(start_paused = true)]
async fn resuming_does_not_prolong_a_resume_token() {
    let cluster = VIRTUAL
        .start_with(plain(), Limits { resume_lifetime: Duration::from_secs(10), ..Limits::DEFAULT })
        .await;
    let mut player = cluster.join(at(5.0, 5.0)).await;
    player.ticks(60).await;
    cluster.resume(&mut player);
    player.ticks(60).await;
    cluster.resume(&mut player);
    assert_eq!(player.goodbye().await, ErrorCode::TokenExpired);
}
