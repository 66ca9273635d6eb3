//! Runs from region to region around the corner where four meet, and meanwhile moves a stack to and
//! fro in its bag. If one of those commands were lost or repeated, it or the next would be refused.

use marchland_client::{
    Session,
    protocol::{MoveItems, Notice, command::Action, notice::Body},
};
use marchland_space::{Random, Vec2, Vec3Swizzles};

use super::{Move, Script, chance, legs::Legs, nearest_corner};
use crate::checks::Books;

pub struct Crosser {
    random: Random,
    legs: Legs,
    goal: Option<Vec2>,
    /// By the results so far, not by looking in the bag.
    stack_is_first: bool,
}

impl Crosser {
    pub fn new(random: Random) -> Self {
        Self { random, legs: Legs::default(), goal: None, stack_is_first: true }
    }

    /// In one of the three other regions, past the hand-off margin.
    fn pick_goal(&mut self, session: &Session) -> Vec2 {
        let corner = nearest_corner(session);
        let flip =
            [Vec2::new(-1.0, 1.0), Vec2::new(1.0, -1.0), Vec2::NEG_ONE][self.random.range(0..=2) as usize];
        let depth = Vec2::new(self.random.between(6.0, 14.0), self.random.between(6.0, 14.0));
        corner + (session.position().xz() - corner).signum() * flip * depth
    }

    fn shuffle(&mut self, session: &Session) -> Option<Action> {
        if session.inventory().is_empty()
            || session.pending_commands() > 0
            || !chance(&mut self.random, session, 1.0)
        {
            return None;
        }
        let last = session.catalogue().inventory_slots - 1;
        let (from, to) = if self.stack_is_first { (0, last) } else { (last, 0) };
        Some(Action::MoveItems(MoveItems { from, to }))
    }
}

impl Script for Crosser {
    fn next_move(&mut self, session: &Session, _: &Books) -> Move {
        let goal = self.goal.unwrap_or_else(|| self.pick_goal(session));
        let intent = self.legs.walk(session, goal, 1.0, &mut self.random);
        self.goal = intent.map(|_| goal);
        Move { intent: intent.unwrap_or_default(), command: self.shuffle(session), ..Move::default() }
    }

    fn hear(&mut self, notice: &Notice) {
        self.stack_is_first ^= matches!(&notice.body, Some(Body::Result(result)) if result.refusal.is_none());
    }
}
