//! `--record`, and `marchland replay`.

use std::{fs, path::Path};

use marchland_cluster_proto::{RecordingEntry, RecordingOpening, recording_entry::Entry};
use prost::Message;
use tempfile::TempDir;

use super::{DEFAULT_GAME, game_folder};
use crate::support::{
    binary::{Running, bots, marchland, refusal, run_to_end},
    eventually,
    servers::free_ports,
};

async fn replay(file: &Path) -> String {
    let output = run_to_end(marchland("replay").arg(file)).await;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn recordings_stay_within_their_limit_and_replay_tick_for_tick() {
    let (port, data, recordings) = (free_ports(2), TempDir::new().unwrap(), TempDir::new().unwrap());
    // A busy town fills the limit quickly, so that later files open with checkpoints from the midst of play.
    let busy = DEFAULT_GAME.replace("count = 12,", "count = 300,").replace("count = 2000", "count = 0");
    let game = game_folder(&format!("view.distance = 2\n{busy}"));
    let args =
        format!("--game {} --record {} --record-limit 1", game.path().display(), recordings.path().display());
    let dev = Running::dev(port, data.path(), &args).await;
    let [current, previous] = ["replay", "previous.replay"]
        .map(|ending| recordings.path().join(format!("overworld.-1.0.{ending}")));
    eventually("a second file", async || {
        bots(port, "--scenario economy --count 8 --duration 4s").await;
        previous.exists().then_some(())
    })
    .await;
    dev.end_with_signal("KILL").await;

    for file in fs::read_dir(&recordings).unwrap().map(Result::unwrap) {
        assert!(file.metadata().unwrap().len() <= 512 << 10);
        assert!(replay(&file.path()).await.contains("ticks match"));
    }
    assert!(!replay(&previous).await.contains("all 0 ticks"));

    let faster = game_folder(&busy.replace("speed = 1.5", "speed = 1.6"));
    let error = refusal(marchland("replay --game").arg(faster.path()).arg(&previous)).await;
    assert!(error.contains("tick ") && error.contains("differs"), "{error}");
    fs::write(&current, &fs::read(&previous).unwrap()[..100]).unwrap();
    assert!(refusal(marchland("replay").arg(&current)).await.contains("damaged"));
    let newer = Entry::Opening(RecordingOpening { format: 3, ..RecordingOpening::default() });
    let newer = RecordingEntry { entry: Some(newer) }.encode_length_delimited_to_vec();
    fs::write(&current, [&b"marchland recording\n"[..], &newer].concat()).unwrap();
    assert!(refusal(marchland("replay").arg(&current)).await.contains("format 3"));
    assert!(refusal(&mut marchland("replay Cargo.toml")).await.contains("not a recording"));
}
