use crate::{Vec2, Vec3, Vec3Swizzles};

/// An upright obstacle that never moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub struct Solid {
    /// The middle of the underside.
    pub base: Vec3,
    pub height: f32,
    pub footprint: Footprint,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "internal"), non_exhaustive)]
pub enum Footprint {
    Circle { radius: f32 },
    Box { half: Vec2, yaw: f32 },
}

impl Footprint {
    /// The radius of the smallest circle around it.
    pub fn extent(self) -> f32 {
        match self {
            Self::Circle { radius } => radius,
            Self::Box { half, .. } => half.length(),
        }
    }
}

/// Where a moving disc first touches a solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// The part of the move that was made, from 0 to 1.
    pub fraction: f32,
    /// Points away from the solid.
    pub normal: Vec2,
}

impl Solid {
    pub fn top(&self) -> f32 {
        self.base.y + self.height
    }

    /// Whether a disc at `centre` overlaps the footprint. Boxes keep square corners for discs, here
    /// and in sweeps, which keeps the step short to port.
    pub fn covers(&self, centre: Vec2, radius: f32) -> bool {
        let offset = centre - self.base.xz();
        match self.footprint {
            Footprint::Circle { radius: own } => offset.length() < own + radius,
            Footprint::Box { half, yaw } => {
                Vec2::from_angle(yaw).rotate(offset).abs().cmplt(half + radius).all()
            }
        }
    }

    /// Whether a disc would run into the footprint.
    #[doc(hidden)]
    pub fn blocks(&self, from: Vec2, shift: Vec2, radius: f32) -> bool {
        self.sweep(from, shift, radius).is_some()
    }

    /// The share of the way at which a straight line first meets it.
    pub fn cast(&self, from: Vec3, to: Vec3) -> Option<f32> {
        let entry = |from: Vec2, to: Vec2| match self.covers(from, 0.0) {
            true => Some(0.0),
            false => self.sweep(from, to - from, 0.0).map(|contact| contact.fraction),
        };
        let (enters, leaves) = (entry(from.xz(), to.xz())?, 1.0 - entry(to.xz(), from.xz())?);
        // A level line gives infinities here, which compare as they should.
        let [bottom, top] = [self.base.y, self.top()].map(|y| (y - from.y) / (to.y - from.y));
        let first = enters.max(bottom.min(top));
        (first <= leaves.min(bottom.max(top))).then_some(first)
    }

    /// Sweeps a disc. One that starts inside may move outwards, but no deeper.
    pub(crate) fn sweep(&self, from: Vec2, shift: Vec2, radius: f32) -> Option<Contact> {
        let offset = from - self.base.xz();
        let contact = match self.footprint {
            Footprint::Circle { radius: own } => sweep_circle(offset, shift, own + radius)?,
            Footprint::Box { half, yaw } => {
                let to_local = Vec2::from_angle(yaw);
                let local = sweep_box(to_local.rotate(offset), to_local.rotate(shift), half + radius)?;
                Contact { normal: Vec2::from_angle(-yaw).rotate(local.normal), ..local }
            }
        };
        // A slide along the surface must not count as meeting it again.
        let approaching = contact.normal.dot(shift) < -1e-5;
        (approaching && contact.fraction <= 1.0).then_some(contact)
    }
}

fn sweep_circle(offset: Vec2, shift: Vec2, radius: f32) -> Option<Contact> {
    let outside = offset.length_squared() - radius * radius;
    if outside <= 0.0 {
        return Some(Contact { fraction: 0.0, normal: offset.try_normalize()? });
    }
    let approach = -offset.dot(shift);
    let discriminant = approach * approach - shift.length_squared() * outside;
    if approach <= 0.0 || discriminant < 0.0 {
        return None;
    }
    let fraction = outside / (approach + discriminant.sqrt());
    Some(Contact { fraction, normal: (offset + shift * fraction) / radius })
}

fn sweep_box(offset: Vec2, shift: Vec2, half: Vec2) -> Option<Contact> {
    let gap = offset.abs() - half;
    let face = |axis: usize| Vec2::AXES[axis] * offset[axis].signum();
    if gap.max_element() <= 0.0 {
        return Some(Contact { fraction: 0.0, normal: face(usize::from(gap.y > gap.x)) });
    }
    (0..2).find_map(|axis| {
        let closing = -shift.dot(face(axis));
        let fraction = gap[axis] / closing;
        let across = (offset + shift * fraction)[1 - axis];
        (gap[axis] > 0.0 && closing > 0.0 && across.abs() <= half[1 - axis])
            .then(|| Contact { fraction, normal: face(axis) })
    })
}
