//! What a character's player is told. Notices are part of the character, so they are saved with the
//! changes that they report, and follow it over borders.

use bevy_ecs::prelude::*;
use marchland_game::COMMAND_WINDOW;
use marchland_protocol::{Notice, notice::Body};

use super::{Actor, Inputs};

/// Others' gifts, whispers and trades are refused while this many wait to be acknowledged, so they cannot crowd out the rest.
const MAX_FROM_OTHERS: usize = COMMAND_WINDOW;
/// A command causes at most three notices, and one harvest may be older than the window. So only a
/// client that does not acknowledge gets here; its oldest notice is forgotten.
const KEPT: usize = 3 * (COMMAND_WINDOW + 1) + MAX_FROM_OTHERS + MAX_FROM_THE_GAME;
/// Past this many, the oldest word from a script or of a grant is forgotten.
const MAX_FROM_THE_GAME: usize = 64;

#[derive(Component)]
pub struct Notices {
    pub last: u64,
    pub unacknowledged: Vec<Notice>,
}

impl Notices {
    pub fn have_room_for_others(&self) -> bool {
        self.unacknowledged
            .iter()
            .filter(|notice| {
                matches!(notice.body, Some(Body::Received(_) | Body::Whisper(_) | Body::TradeEnded(_)))
            })
            .count()
            < MAX_FROM_OTHERS
    }
}

impl Actor<'_> {
    pub fn notify(&mut self, body: Body) {
        let notices = self.part_mut::<Notices>().into_inner();
        notices.last += 1;
        notices.unacknowledged.push(Notice { number: notices.last, body: Some(body) });
        let is_the_games =
            |notice: &Notice| matches!(notice.body, Some(Body::ScriptEvent(_) | Body::Granted(_)));
        let kept = &mut notices.unacknowledged;
        if kept.iter().filter(|notice| is_the_games(notice)).count() > MAX_FROM_THE_GAME {
            kept.iter().position(is_the_games).map(|oldest| kept.remove(oldest));
        } else if kept.len() > KEPT {
            kept.remove(0);
        }
    }
}

pub fn forget_acknowledged_notices(inputs: Res<Inputs>, mut notices: Query<&mut Notices>) {
    for (entity, sent) in &inputs.accepted {
        if let Ok(mut notices) = notices.get_mut(*entity) {
            // Not worth a commit: if it is lost, the client sees a notice that it can tell is old.
            notices.bypass_change_detection().unacknowledged.retain(|notice| notice.number > sent.notice_ack);
        }
    }
}
