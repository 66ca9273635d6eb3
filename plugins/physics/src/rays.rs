//! Straight lines for physics to check. The region checks ground and solids by itself too, but only
//! physics knows how a body lies.

use marchland_kernel::{
    prelude::*,
    proto::{Ray, RayEnd},
    space::Rect,
};

use crate::scene::Builder;

/// The scene is sent what lies along a ray, stretch by stretch, and not all that is in the square across which it runs.
const STRETCH_METRES: f32 = 8.0;

#[derive(Resource, Default)]
pub struct Rays {
    asked: Vec<(Vec3, Vec3)>,
    ends: Vec<RayEnd>,
}

/// Claims the answer, later in the same tick.
#[derive(Clone, Copy)]
pub struct RayTicket(usize);

pub struct Obstacle {
    pub fraction: f32,
    pub body: Option<EntityId>,
}

impl Rays {
    /// Call in a fixed order.
    pub fn cast(&mut self, from: Vec3, to: Vec3) -> RayTicket {
        self.asked.push((from, to));
        RayTicket(self.asked.len() - 1)
    }

    pub fn obstacle(&self, ticket: RayTicket) -> Option<Obstacle> {
        let end = self.ends.get(ticket.0)?;
        let fraction = end.fraction.filter(|fraction| (0.0..=1.0).contains(fraction))?;
        Some(Obstacle { fraction, body: EntityId::try_from(&end.body).ok() })
    }

    pub(crate) fn ask(&self, builder: &mut Builder) {
        for &(from, to) in &self.asked {
            let stretches = (from.distance(to) / STRETCH_METRES) as u32 + 1;
            for stretch in 0..stretches {
                let [start, end] =
                    [stretch, stretch + 1].map(|it| from.lerp(to, it as f32 / stretches as f32));
                builder.show_solids(Rect { min: start.min(end).xz(), max: start.max(end).xz() }.grown(0.1));
            }
            let ray = Ray { from: builder.local(from), to: builder.local(to) };
            builder.request.rays.push(ray);
        }
    }

    pub(crate) fn answer(&mut self, ends: Vec<RayEnd>) {
        self.asked.clear();
        self.ends = ends;
    }
}
