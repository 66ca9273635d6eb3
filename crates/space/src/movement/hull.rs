//! An obstacle grown by a mover's body, so that the mover is a point: its feet.
//!
//! A hull is the space between several pairs of planes. It holds every place at which the body would touch the obstacle,
//! and a little more at the corners.

use std::cell::OnceCell;

use glam::{DVec2, DVec3, Vec3Swizzles};

use crate::{Footprint, Solid};

/// Feet may be this far inside a hull, so that rounding never puts them in it.
pub const SKIN: f64 = 0.001;

/// In radii: no hull reaches further from its obstacle.
pub const REACH: f64 = 1.5;

/// A mover is an upright cylinder.
#[derive(Clone, Copy)]
pub struct Body {
    pub radius: f64,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub struct Contact {
    /// The share of the move that can be made. It is below 0 from within the skin.
    pub share: f64,
    /// Points away from the obstacle.
    pub normal: DVec3,
}

/// Most obstacles near a mover are in the way of none of its moves, and never get a hull.
pub struct Obstacle<'a> {
    shape: Shape<'a>,
    /// On the ground plane: where feet can be in its hull.
    area: [DVec2; 2],
    hull: OnceCell<Hull>,
}

enum Shape<'a> {
    Solid(&'a Solid),
    /// With the slab of its face.
    Triangle([DVec3; 3], Slab),
}

impl<'a> Obstacle<'a> {
    pub fn solid(solid: &'a Solid, body: Body) -> Self {
        let (centre, reach) =
            (solid.base.xz().as_dvec2(), f64::from(solid.footprint.extent()) + REACH * body.radius);
        Self { shape: Shape::Solid(solid), area: [centre - reach, centre + reach], hull: OnceCell::new() }
    }

    /// `None` if it has no area.
    pub fn triangle(corners @ [a, b, c]: [DVec3; 3], body: Body) -> Option<Self> {
        let (face, reach) = (Slab::around(&corners, unit((b - a).cross(c - a))?, body), REACH * body.radius);
        let area = [a.min(b).min(c).xz() - reach, a.max(b).max(c).xz() + reach];
        Some(Self { shape: Shape::Triangle(corners, face), area, hull: OnceCell::new() })
    }

    /// Unless the line between these is clearly outside it.
    #[inline]
    pub fn hull_along(&self, from: DVec3, to: DVec3, body: Body) -> Option<&Hull> {
        let [min, max] = self.area;
        if (from.min(to).xz().cmpgt(max) | from.max(to).xz().cmplt(min)).any() {
            return None;
        }
        match &self.shape {
            Shape::Solid(solid) => Some(self.hull.get_or_init(|| Hull::of_solid(solid, body))),
            Shape::Triangle(corners, Slab { axis, least, most }) => {
                let (start, end) = (from.dot(*axis), to.dot(*axis));
                let is_near = start.min(end) < most - SKIN / 8.0 && start.max(end) > least + SKIN / 8.0;
                is_near.then(|| self.hull.get_or_init(|| Hull::of_triangle(*corners, *axis, body)))
            }
        }
    }
}

pub struct Hull {
    slabs: Vec<Slab>,
    /// A cylinder's centre and radius.
    circle: Option<(DVec2, f64)>,
}

/// The points whose distance along `axis` is between `least` and `most`.
struct Slab {
    axis: DVec3,
    least: f64,
    most: f64,
}

impl Slab {
    #[inline]
    fn around(corners: &[DVec3], axis: DVec3, body: Body) -> Self {
        let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
        for distance in corners.iter().map(|corner| corner.dot(axis)) {
            least = if distance < least { distance } else { least };
            most = if distance > most { distance } else { most };
        }
        let (side, head) = (body.radius * axis.xz().length(), body.height * axis.y);
        Self { axis, least: least - side - head.max(0.0), most: most + side - head.min(0.0) }
    }
}

impl Hull {
    fn of_solid(solid: &Solid, body: Body) -> Self {
        let (base, top) = (solid.base.as_dvec3(), DVec3::Y * f64::from(solid.height));
        let Footprint::Box { half, yaw } = solid.footprint else {
            let circle = Some((base.xz(), f64::from(solid.footprint.extent()) + body.radius));
            return Self { circle, ..Self::around(&[base, base + top], [DVec3::Y], body) };
        };
        let ((sin, cos), half, rise) = (f64::from(yaw).sin_cos(), half.as_dvec2(), f64::from(solid.rise));
        let (across, ahead) = (DVec3::new(cos, 0.0, -sin), DVec3::new(sin, 0.0, cos));
        let corners = [-half.x, half.x].map(|x| {
            let [back, front] = [-half.y, half.y].map(|z| base + across * x + ahead * z);
            [back, front, back + top - DVec3::Y * rise, front + top]
        });
        let slope = DVec3::Y * (2.0 * half.y) - ahead * rise;
        Self::around(
            corners.as_flattened(),
            [DVec3::Y, slope, across, ahead, across + ahead, across - ahead],
            body,
        )
    }

    fn of_triangle([a, b, c]: [DVec3; 3], normal: DVec3, body: Body) -> Self {
        let out = unit(normal.with_y(0.0)).unwrap_or(DVec3::X);
        let along = out.cross(DVec3::Y);
        let [ab, bc, ca] = [b - a, c - b, a - c].map(|edge| {
            let side = edge.cross(DVec3::Y);
            [side, side.cross(edge)]
        });
        let axes =
            [normal, DVec3::Y, along, out + along, out - along, ab[0], ab[1], bc[0], bc[1], ca[0], ca[1]];
        Self::around(&[a, b, c], axes, body)
    }

    fn around<const N: usize>(corners: &[DVec3], axes: [DVec3; N], body: Body) -> Self {
        let mut slabs = Vec::with_capacity(N);
        slabs.extend(axes.into_iter().filter_map(unit).map(|axis| Slab::around(corners, axis, body)));
        Self { slabs, circle: None }
    }

    /// Whether `feet` are more than `depth` inside it.
    pub fn contains(&self, feet: DVec3, depth: f64) -> bool {
        self.planes(feet, DVec3::ZERO).all(|(_, distance)| distance <= -depth)
    }

    /// How far it is straight up from `feet`, which are inside, to its surface, and the normal there.
    pub fn way_up(&self, feet: DVec3) -> Option<(f64, DVec3)> {
        let tops = self.planes(feet, DVec3::ZERO).filter(|(normal, _)| normal.y > 1e-6);
        tops.map(|(normal, distance)| (-distance / normal.y, normal)).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Where a move first meets it. One that begins inside does not.
    pub fn sweep(&self, from: DVec3, way: DVec3) -> Option<Contact> {
        let (mut entry, mut exit) = (None::<Contact>, 1.0f64);
        self.planes(from, way).try_for_each(|(normal, distance)| {
            let closing = -way.dot(normal);
            if distance <= -SKIN {
                if distance - closing > -SKIN {
                    exit = exit.min((distance + SKIN) / closing);
                }
            } else if closing <= 1e-9 || distance - closing > -SKIN / 2.0 {
                // It stays outside this plane. So a move along a floor or a wall does not catch on its seams.
                return None;
            } else if entry.is_none_or(|entry| distance / closing > entry.share) {
                entry = Some(Contact { share: distance / closing, normal });
            }
            Some(())
        })?;
        entry.filter(|entry| entry.share < exit)
    }

    /// Each plane's normal, and how far outside it `from` is. A cylinder has the tangents at which the move enters and
    /// leaves it.
    fn planes(&self, from: DVec3, way: DVec3) -> impl Iterator<Item = (DVec3, f64)> {
        let flat = self.slabs.iter().flat_map(move |&Slab { axis, least, most }| {
            let distance = from.dot(axis);
            [(axis, distance - most), (-axis, least - distance)]
        });
        let round = self.circle.into_iter().flat_map(move |(centre, radius)| {
            let (offset, way) = (from.xz() - centre, way.xz());
            let squared = way.length_squared().max(1e-18);
            let nearest = -offset.dot(way) / squared;
            let half =
                ((radius * radius - (offset + way * nearest).length_squared()).max(0.0) / squared).sqrt();
            [nearest - half, nearest + half].map(|share| {
                let point = offset + way * share.clamp(0.0, 1.0);
                let normal = unit(DVec3::new(point.x, 0.0, point.y)).unwrap_or(DVec3::X);
                (normal, offset.dot(normal.xz()) - radius)
            })
        });
        flat.chain(round)
    }
}

/// `None` if it is too short to have a direction.
pub fn unit(vector: DVec3) -> Option<DVec3> {
    let length = vector.length();
    (length > 1e-9).then(|| vector * (1.0 / length))
}
