use std::f32::consts::TAU;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use crate::{Bounds, Mesh, Vec2, Vec3, Vec3Swizzles};

/// Of the prism that stands for a cylinder where only corners will do.
const CYLINDER_SIDES: usize = 16;

/// An obstacle. Its methods know nothing of a model's triangles, unless they are given its [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
#[cfg_attr(feature = "internal", derive(serde::Serialize, serde::Deserialize))]
pub struct Solid {
    /// The middle of the underside, or a model's origin.
    pub base: Vec3,
    pub height: f32,
    /// Makes a box a ramp: its top is this much lower at its back, the side that its yaw faces away from.
    pub rise: f32,
    pub footprint: Footprint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
#[cfg_attr(feature = "internal", derive(serde::Serialize, serde::Deserialize))]
pub enum Footprint {
    Circle {
        radius: f32,
    },
    Box {
        half: Vec2,
        yaw: f32,
    },
    /// [`Land::mesh`](crate::Land::mesh) has its triangles.
    Model {
        id: u64,
        yaw: f32,
        scale: f32,
        extent: f32,
    },
}

impl Footprint {
    /// The radius of the smallest circle around it.
    pub fn extent(self) -> f32 {
        match self {
            Self::Circle { radius } => radius,
            Self::Box { half, .. } => half.length(),
            Self::Model { extent, .. } => extent,
        }
    }
}

impl Solid {
    /// Standing on `base`.
    #[doc(hidden)]
    pub fn cylinder(base: Vec3, radius: f32, height: f32) -> Self {
        Self { base, height, rise: 0.0, footprint: Footprint::Circle { radius } }
    }

    /// The same shape with another base and yaw.
    #[doc(hidden)]
    #[must_use]
    pub fn placed(mut self, base: Vec3, turned: f32) -> Self {
        if let Footprint::Box { yaw, .. } | Footprint::Model { yaw, .. } = &mut self.footprint {
            *yaw = turned;
        }
        Self { base, ..self }
    }

    /// 0 for a cylinder.
    pub fn yaw(&self) -> f32 {
        if let Footprint::Box { yaw, .. } | Footprint::Model { yaw, .. } = self.footprint { yaw } else { 0.0 }
    }

    pub fn model(&self) -> Option<u64> {
        if let Footprint::Model { id, .. } = self.footprint { Some(id) } else { None }
    }

    pub fn top(&self) -> f32 {
        self.base.y + self.height
    }

    /// Whether a disc at `centre` overlaps the footprint. Near a box's corners it errs towards yes.
    pub fn covers(&self, centre: Vec2, radius: f32) -> bool {
        let offset = centre - self.base.xz();
        match self.footprint {
            Footprint::Circle { radius: own } => offset.length() < own + radius,
            Footprint::Box { half, yaw } => {
                Vec2::from_angle(yaw).rotate(offset).abs().cmplt(half + radius).all()
            }
            Footprint::Model { .. } => false,
        }
    }

    /// Whether a disc would touch the footprint on its way.
    #[doc(hidden)]
    pub fn blocks(&self, from: Vec2, shift: Vec2, radius: f32) -> bool {
        self.passage(from, shift, radius).is_some()
    }

    /// The share of the way at which a straight line first meets it.
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let way = to - from;
        let passage = self.passage(from.xz(), way.xz(), 0.0)?;
        let between = clip(passage, from.y, way.y, self.base.y, self.top())?;
        let over_the_top = |point: Vec3| point.y - self.top_at(point.xz());
        let start = over_the_top(from);
        clip(between, start, over_the_top(to) - start, f32::NEG_INFINITY, 0.0).map(|(enters, _)| enters)
    }

    /// Of a box or a cylinder: each corner of its base and the one above it, clockwise seen from above.
    #[doc(hidden)]
    pub fn corners(&self) -> ArrayVec<[Vec3; 2], CYLINDER_SIDES> {
        let upright = |offset: Vec2| {
            let foot = self.base + Vec3::new(offset.x, 0.0, offset.y);
            [foot, foot.with_y(self.top_at(foot.xz()))]
        };
        match self.footprint {
            Footprint::Circle { radius } => (0..CYLINDER_SIDES)
                .map(|side| upright(Vec2::from_angle(side as f32 * TAU / CYLINDER_SIDES as f32) * radius))
                .collect(),
            Footprint::Box { half, yaw } => [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
                .into_iter()
                .map(|signs| upright(Vec2::from_angle(-yaw).rotate(half * Vec2::from(signs))))
                .collect(),
            Footprint::Model { .. } => ArrayVec::new(),
        }
    }

    /// The surface of a box or a cylinder, each triangle anticlockwise from outside. Some have no area.
    #[doc(hidden)]
    pub fn faces(&self) -> impl Iterator<Item = [Vec3; 3]> + use<> {
        let ring = self.corners();
        (0..ring.len()).flat_map(move |side| {
            let ([a, above_a], [b, above_b], [first, above_first]) =
                (ring[side], ring[(side + 1) % ring.len()], ring[0]);
            [[a, above_a, b], [b, above_a, above_b], [above_first, above_b, above_a], [first, a, b]]
        })
    }

    /// Visits the triangles of its model that may reach into `bounds`, where they are in the zone.
    #[doc(hidden)]
    pub fn for_each_triangle(&self, mesh: &Mesh, bounds: Bounds, mut visit: impl FnMut([DVec3; 3])) {
        let Footprint::Model { yaw, scale, .. } = self.footprint else { return };
        let (Bounds { min, max }, turn) = (bounds, DVec2::from_angle(-f64::from(yaw)));
        let local = Bounds::of(self.to_model([min, max, min.with_x(max.x), max.with_x(min.x)]));
        mesh.for_each_within(local, |corners| {
            visit(corners.map(|corner| {
                let scaled = corner.as_dvec3() * f64::from(scale);
                let level = turn.rotate(scaled.xz());
                self.base.as_dvec3() + DVec3::new(level.x, scaled.y, level.y)
            }));
        });
    }

    /// From the zone's coordinates to its model's.
    #[doc(hidden)]
    pub fn to_model<const N: usize>(&self, points: [Vec3; N]) -> [Vec3; N] {
        let Footprint::Model { yaw, scale, .. } = self.footprint else { return points };
        let turn = Vec2::from_angle(yaw);
        points.map(|point| {
            let level = turn.rotate((point - self.base).xz());
            Vec3::new(level.x, point.y - self.base.y, level.y) / scale
        })
    }

    /// The plane of its top goes on past its edges.
    fn top_at(&self, point: Vec2) -> f32 {
        match self.footprint {
            Footprint::Box { half, yaw } if self.rise != 0.0 => {
                let ahead = Vec2::from_angle(yaw).rotate(point - self.base.xz()).y;
                self.top() - self.rise * (half.y - ahead) / (2.0 * half.y)
            }
            _ => self.top(),
        }
    }

    /// The shares of the way between which a moving disc overlaps the footprint.
    fn passage(&self, from: Vec2, shift: Vec2, radius: f32) -> Option<(f32, f32)> {
        let offset = from - self.base.xz();
        match self.footprint {
            Footprint::Circle { .. } if shift == Vec2::ZERO => {
                self.covers(from, radius).then_some((0.0, 1.0))
            }
            Footprint::Circle { radius: own } => {
                let nearest = -offset.dot(shift) / shift.length_squared();
                let spare = (own + radius).powi(2) - (offset + shift * nearest).length_squared();
                let half = (spare / shift.length_squared()).sqrt();
                clip((0.0, 1.0), 0.0, 1.0, nearest - half, nearest + half).filter(|_| spare > 0.0)
            }
            Footprint::Box { half, yaw } => {
                let (turn, half) = (Vec2::from_angle(yaw), half + radius);
                let (offset, shift) = (turn.rotate(offset), turn.rotate(shift));
                (0..2).try_fold((0.0, 1.0), |it, axis| {
                    clip(it, offset[axis], shift[axis], -half[axis], half[axis])
                })
            }
            Footprint::Model { .. } => None,
        }
    }
}

/// Narrows the shares to those at which `start + share * change` is between `least` and `most`.
fn clip((first, last): (f32, f32), start: f32, change: f32, least: f32, most: f32) -> Option<(f32, f32)> {
    if change == 0.0 {
        return (least..=most).contains(&start).then_some((first, last));
    }
    let [a, b] = [least, most].map(|bound| (bound - start) / change);
    Some((first.max(a.min(b)), last.min(a.max(b)))).filter(|(first, last)| first <= last)
}
