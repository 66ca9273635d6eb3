//! The moves that a step is made of: across, up and down. None ends in a solid or under the ground.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{
    Surroundings,
    hull::{Contact, SKIN, unit},
};
use crate::Land;

/// Enough for a few stairs and a corner.
const MAX_CONTACTS: usize = 10;
/// For finding the foot of a cliff, and for sliding down between two.
const MAX_TRIES: usize = 4;

/// Where a move across has ended.
pub struct Walk {
    pub feet: DVec3,
    /// It is getting onto a ledge, whose edge gives footing however steep that is.
    pub has_stepped: bool,
}

impl<L: Land> Surroundings<'_, L> {
    /// Goes up gentle slopes and, if it `climbs`, up steps and gentle ground. Slides along all else.
    pub(super) fn walk(&mut self, from: DVec3, wanted: DVec2, climbs: bool) -> Walk {
        let (mut walk, mut left, mut slope) = (Walk { feet: from, has_stepped: false }, wanted, DVec2::ZERO);
        for _ in 0..MAX_CONTACTS {
            let feet = walk.feet;
            let ahead = feet + DVec3::new(left.x, slope.dot(left).max(0.0), left.y);
            let Some(to) = (left.dot(wanted) > 0.0).then(|| self.over_ground(feet, ahead, climbs)).flatten()
            else {
                break;
            };
            let Some(Contact { share, normal }) = self.sweep(feet, to - feet) else {
                return Walk { feet: to, ..walk };
            };
            (walk.feet, left) = (feet + (to - feet) * share, (to - feet).xz() * (1.0 - share));
            if self.is_gentle(normal) {
                slope = -normal.xz() / normal.y;
                continue;
            }
            let Some(outwards) = unit(normal.with_y(0.0)) else {
                // A ceiling has stopped its climb. There may be room half as far on.
                (left, slope) = (left / 2.0, DVec2::ZERO);
                continue;
            };
            let ledge = climbs.then(|| self.ledge(walk.feet, -outwards)).flatten();
            match ledge.filter(|&rise| self.sweep(walk.feet, DVec3::Y * rise).is_none()) {
                Some(rise) => walk = Walk { feet: walk.feet + DVec3::Y * rise, has_stepped: true },
                None => left -= outwards.xz() * left.dot(outwards.xz()).min(0.0),
            }
            slope = DVec2::ZERO;
        }
        // It has stopped part of the way along a straight line, which may pass under a bump in the ground.
        let feet = self.over_ground(from, walk.feet, climbs).filter(|it| it.xz() == walk.feet.xz());
        let feet = feet.filter(|&it| it == walk.feet || self.sweep(walk.feet, it - walk.feet).is_none());
        Walk { feet: feet.unwrap_or(from), ..walk }
    }

    /// What the ground and the zone's edge make of a move: it is lifted, turned aside, cut short or refused.
    fn over_ground(&self, from: DVec3, to: DVec3, climbs: bool) -> Option<DVec3> {
        let (start, mut end) = (from.xz(), to.xz());
        let (length, mut straight) = (start.distance(end), end);
        for tries in 0..2 * MAX_TRIES {
            end = self.within_bounds(start, end);
            let ground = self.land.exact_ground_at(end)?;
            let (excess, steepness) = (ground.height - to.y, ground.gradient.length());
            let is_gentle = climbs && steepness <= self.max_gradient + 1e-3;
            let most = self.step_height.max(length * self.max_gradient) + SKIN;
            if !ground.is_hole && is_gentle && ground.height <= from.y + most {
                return Some(DVec3::new(end.x, to.y.max(ground.height), end.y));
            }
            if ground.is_hole
                || excess <= SKIN
                || (ground.height > self.reach_of(from) && !self.is_on_surface(from))
            {
                return Some(DVec3::new(end.x, to.y, end.y));
            }
            // Back downhill to the height of the feet, by Newton's method. Where that leads nowhere, half as far.
            let back = (excess + SKIN) / steepness;
            if tries + 1 < MAX_TRIES && back <= length + 4.0 * SKIN {
                end = start + (end - ground.gradient * (back / steepness) - start).clamp_length_max(length);
            } else {
                straight = start.midpoint(straight);
                end = straight;
            }
        }
        None
    }

    /// Goes straight up, or down by a negative `rise`. Returns the normal of what has stopped it.
    pub(super) fn shift_vertically(&mut self, feet: &mut DVec3, rise: f64) -> Option<DVec3> {
        let solid = self.sweep(*feet, DVec3::Y * rise);
        let ground = self
            .land
            .exact_ground_at(feet.xz())
            .filter(|it| !it.is_hole && it.height <= self.reach_of(*feet));
        let end = feet.y + rise * solid.map_or(1.0, |contact| contact.share);
        if let Some(ground) = ground.filter(|ground| rise < 0.0 && ground.height > end) {
            feet.y = feet.y.min(ground.height);
            return unit(DVec3::new(-ground.gradient.x, 1.0, -ground.gradient.y));
        }
        feet.y = end;
        solid.map(|contact| contact.normal)
    }

    /// Slides off what is steep. Returns whether it has come to stand: on something gentle, or wedged.
    pub(super) fn fall(&mut self, feet: &mut DVec3, depth: f64) -> bool {
        let (bottom, mut touchdown) = (feet.y - depth, None);
        for tries in 0..=MAX_TRIES {
            let Some(normal) = self.shift_vertically(feet, (bottom - feet.y).min(0.0)) else { return false };
            if self.is_gentle(normal) {
                return true;
            }
            touchdown.get_or_insert(*feet);
            if let Some(outwards) = unit(normal.with_y(0.0)).filter(|_| tries < MAX_TRIES) {
                let push = ((feet.y - bottom) * normal.y * normal.xz().length()).max(4.0 * SKIN);
                *feet = self.walk(*feet, outwards.xz() * push, false).feet;
            }
        }
        let wedged = touchdown.filter(|it| it.y - feet.y < 0.02 * (it.y - bottom));
        wedged.inspect(|&place| *feet = place).is_some()
    }
}
