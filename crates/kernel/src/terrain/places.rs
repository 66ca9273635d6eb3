//! Where things lie and movers stand.

use marchland_protocol::{Locomotion, MovementRules};
use marchland_space::{Land, Solid, Surroundings, Vec2, Vec3, Vec3Swizzles, draught, facing};

use super::{Terrain, lines::SUNK_METRES};
use crate::geometry::GOLDEN_ANGLE;

/// A position means a floor that is no further above or below it than these.
const FLOOR_ABOVE_METRES: f32 = 0.4;
const FLOOR_BELOW_METRES: f32 = 2.5;
/// Further than a level reaches up or down.
const DEPTH_METRES: f32 = 4000.0;

impl Terrain {
    /// Where something would land that is dropped there. From under the ground, with no cave, it is the ground.
    pub fn floor_under(&self, position: Vec3) -> Vec3 {
        let position = self.out_of_the_ground(position);
        let ground = self.solid_ground_at(position.xz()).filter(|&ground| ground <= position.y + SUNK_METRES);
        let floors = self.solid_under(position, DEPTH_METRES).into_iter().chain(ground);
        position.with_y(floors.reduce(f32::max).unwrap_or(position.y))
    }

    /// The floor that a position is about on, and else the ground, whatever is built over that.
    pub fn floor_near(&self, position: Vec3) -> Vec3 {
        let ground = self.solid_ground_at(position.xz());
        let is_buried =
            |&floor: &f32| ground.is_some_and(|it| floor < it && it <= position.y + FLOOR_ABOVE_METRES);
        let floor =
            self.solid_under(position, FLOOR_BELOW_METRES).filter(|floor| !is_buried(floor)).or(ground);
        let over_a_hole = || {
            let from_the_sky = || self.solid_under(position.with_y(DEPTH_METRES), 2.0 * DEPTH_METRES);
            self.solid_under(position, DEPTH_METRES).or_else(from_the_sky)
        };
        position.with_y(floor.or_else(over_a_hole).unwrap_or_else(|| self.distant_ground_at(position.xz())))
    }

    /// Raises it to the ground, unless it is in a cave or a hole.
    pub fn out_of_the_ground(&self, position: Vec3) -> Vec3 {
        match self.solid_ground_at(position.xz()).filter(|&ground| position.y < ground) {
            Some(ground) if position.y > ground - 1.0 || !self.has_floor_under(position) => {
                position.with_y(ground)
            }
            _ => position,
        }
    }

    /// Whether a solid would catch what falls from there.
    pub fn has_floor_under(&self, position: Vec3) -> bool {
        self.solid_under(position, DEPTH_METRES).is_some()
    }

    /// A place on the [floor near](Self::floor_near) a position, or beside that, where a mover touches no solid. It is
    /// behind no wall. In deep water it floats, and one that flies stays as high as it is.
    pub fn free_spot(&self, position: Vec3, rules: &MovementRules) -> Vec3 {
        let (mut around, room) = (Surroundings::new(self, rules), self.layout().bounds.grown(-rules.radius));
        let point = room.nearest(position.xz());
        let start = self.floor_near(Vec3::new(point.x, position.y, point.y));
        let is_on_the_ground = self.solid_ground_at(point) == Some(start.y);
        // A flat sole stands above a slope.
        let lift = rules.step_height.max(rules.radius * rules.max_gradient) + SUNK_METRES;
        let mut spiral =
            (0..200u8).map(f32::from).map(|n| room.nearest(point + facing(n * GOLDEN_ANGLE) * n * 0.07));
        let spot = spiral.find_map(|point| {
            let floor = match self.solid_ground_at(point).filter(|_| is_on_the_ground) {
                Some(ground) => ground,
                None => self.solid_under(Vec3::new(point.x, start.y, point.y), FLOOR_BELOW_METRES)?,
            };
            let (floor, raised) = [floor, floor + lift].map(|y| Vec3::new(point.x, y, point.y)).into();
            let spot = match around.fits(floor) {
                true => floor,
                false => {
                    raised - Vec3::Y * around.solid_below(raised, lift).filter(|_| around.fits(raised))?
                }
            };
            (spot == start || self.wall_between(start, spot, start).is_none()).then_some(spot)
        });
        let spot = spot.unwrap_or_else(|| around.way_out(start));
        let waterline = draught(rules).and_then(|draught| Some(self.water_at(spot)? - draught as f32));
        let height = match (rules.locomotion(), waterline) {
            (Locomotion::Fly, _) => position.y,
            (Locomotion::Swim, Some(line)) => position.y.min(line),
            _ => waterline.unwrap_or(spot.y),
        };
        Some(spot.with_y(height)).filter(|&it| it.y > spot.y && around.fits(it)).unwrap_or(spot)
    }

    /// Whether a position is in a volume whose height counts from the ground. One with no elevation follows the ground downhill.
    #[doc(hidden)]
    pub fn is_in_volume(&self, volume: &Solid, position: Vec3) -> bool {
        volume.covers(position.xz(), 0.0) && {
            let base = self.distant_ground_at(volume.base.xz()) + volume.base.y;
            let bottom =
                if volume.base.y == 0.0 { base.min(self.distant_ground_at(position.xz())) } else { base };
            (bottom - FLOOR_ABOVE_METRES..base + volume.height).contains(&position.y)
        }
    }

    /// `None` in a hole.
    fn solid_ground_at(&self, point: Vec2) -> Option<f32> {
        match self.exact_ground_at(point.as_dvec2()) {
            Some(ground) => (!ground.is_hole).then_some(ground.height as f32),
            None => Some(self.distant_ground_at(point)),
        }
    }

    /// The height of the first top within `depth`, but for those of solids that the position is deep in.
    fn solid_under(&self, position: Vec3, depth: f32) -> Option<f32> {
        let (from, to) = (position + Vec3::Y * FLOOR_ABOVE_METRES, position - Vec3::Y * depth);
        let share = self.cast_at_solids(from, to, |solid| solid.cast(from, from).is_none())?;
        Some(from.y + (to.y - from.y) * share)
    }
}
