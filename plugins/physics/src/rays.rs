//! Straight lines for physics to check. The region checks ground and solids by itself too, but only
//! physics knows how a body lies.

use marchland_kernel::{
    prelude::*,
    proto::{Ray, RayEnd},
    space::Rect,
};

use crate::scene::Builder;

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
            builder.show_solids(Rect { min: from.min(to).xz(), max: from.max(to).xz() }.grown(0.1));
            let ray = Ray { from: builder.local(from), to: builder.local(to) };
            builder.request.rays.push(ray);
        }
    }

    pub(crate) fn answer(&mut self, ends: Vec<RayEnd>) {
        self.asked.clear();
        self.ends = ends;
    }
}
