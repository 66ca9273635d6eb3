//! What straight lines meet: for sight, for reach, and for what flies.

use marchland_space::{EntityId, Land, Rect, Solid, Vec3, Vec3Swizzles};

use super::Terrain;

/// How far apart the ground is sampled along a line.
const SAMPLE_METRES: f32 = 0.5;
/// How far short of a wall a move ends, so that rounding cannot put anything inside.
const WALL_GAP_METRES: f32 = 0.2;
/// What lies on a surface is no further under it.
pub(super) const SUNK_METRES: f32 = 0.02;

impl Terrain {
    /// The share of the way at which a straight line first meets a solid or the ground.
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        self.cast_against(from, to, |_| true)
    }

    /// The entity whose solid a line has met at this share of its way, if it was one's.
    pub fn entity_met(&self, from: Vec3, to: Vec3, share: f32) -> Option<EntityId> {
        let near = self.built.within(Rect::around(from.lerp(to, share).xz(), 0.1));
        near.filter(|it| self.cast_at(&it.solid, from, to) == Some(share)).map(|it| it.id).min()
    }

    /// As [`Self::cast`], for one solid.
    #[doc(hidden)]
    pub fn cast_at(&self, solid: &Solid, from: Vec3, to: Vec3) -> Option<f32> {
        let Some(model) = solid.model() else { return solid.cast(from, to) };
        let [from, to] = solid.to_model([from, to]);
        self.mesh(model)?.cast(from, to)
    }

    /// Whether no wall is between these two pairs of feet. What stands at `to` does not hide itself.
    pub fn reaches(&self, from: Vec3, to: Vec3) -> bool {
        self.wall_between(from, to, to).is_none()
    }

    /// `to`, or as far as there is no wall.
    pub fn short_of_walls(&self, from: Vec3, to: Vec3) -> Vec3 {
        let beyond = to + (to - from).normalize_or_zero() * WALL_GAP_METRES;
        let stop =
            |share: f32| from.move_towards(to, (from.distance(beyond) * share - WALL_GAP_METRES).max(0.0));
        self.wall_between(from, beyond, from).map_or(to, stop)
    }

    /// Passes over the solids that `occupant` is in, or is the origin of.
    pub(super) fn wall_between(&self, from: Vec3, to: Vec3, occupant: Vec3) -> Option<f32> {
        let inside = occupant + Vec3::Y * SUNK_METRES;
        let is_wall = |solid: &Solid| solid.base != occupant && solid.cast(inside, inside).is_none();
        let [from, to] = [from, to].map(|feet| self.eye_of(self.out_of_the_ground(feet), is_wall));
        self.cast_against(from, to, is_wall)
    }

    /// It stays under a low ceiling.
    fn eye_of(&self, feet: Vec3, counts: impl Fn(&Solid) -> bool) -> Vec3 {
        let (low, high) = (feet + Vec3::Y * SUNK_METRES, feet + self.eye);
        self.cast_at_solids(low, high, counts)
            .filter(|&share| share > 0.0)
            .map_or(high, |share| low.lerp(high, 0.9 * share))
    }

    fn cast_against(&self, from: Vec3, to: Vec3, counts: impl Fn(&Solid) -> bool) -> Option<f32> {
        self.cast_at_solids(from, to, counts)
            .into_iter()
            .chain(self.cast_at_ground(from, to))
            .reduce(f32::min)
    }

    pub(super) fn cast_at_solids(
        &self,
        from: Vec3,
        to: Vec3,
        counts: impl Fn(&Solid) -> bool,
    ) -> Option<f32> {
        let solids = self.solids_near(from.xz().midpoint(to.xz()), from.xz().distance(to.xz()) / 2.0 + 0.01);
        solids
            .filter(|solid| counts(solid))
            .filter_map(|solid| self.cast_at(solid, from, to))
            .reduce(f32::min)
    }

    /// From either side, since a line may begin in a cave.
    fn cast_at_ground(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let samples = (from.xz().distance(to.xz()) / SAMPLE_METRES) as u32 + 1;
        let clearance = |sample: u32| {
            let point = from.lerp(to, sample as f32 / samples as f32);
            let ground = self.exact_ground_at(point.xz().as_dvec2()).filter(|it| !it.is_hole)?;
            Some(point.y - ground.height as f32 + 1e-3)
        };
        let mut last = clearance(0);
        (1..=samples).find_map(|sample| {
            let (before, after) = std::mem::replace(&mut last, clearance(sample)).zip(last)?;
            ((before < 0.0) != (after < 0.0))
                .then(|| (sample as f32 - after / (after - before)) / samples as f32)
        })
    }
}
