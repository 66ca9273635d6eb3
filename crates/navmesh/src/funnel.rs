//! The funnel algorithm: the shortest line through a row of portals.

use marchland_space::{Vec3, Vec3Swizzles};

/// The first and the last portal are the start and the end. Returns the corners between them.
///
/// It keeps `berth` from the ends of each portal, or to the middle of a narrow one, since the mesh goes a little nearer to
/// walls than a mover can.
pub fn pull_taut(portals: &[[Vec3; 2]], berth: f32) -> Vec<Vec3> {
    let portals = Vec::from_iter(portals.iter().map(|&[a, b]| {
        let share = (berth / a.xz().distance(b.xz())).min(0.5);
        if a == b { [a, b] } else { [a.lerp(b, share), b.lerp(a, share)] }
    }));
    let (mut corners, mut apex) = (Vec::new(), portals[0][0]);
    // Where the funnel's two sides end, and at which portals.
    let (mut sides, mut next) = ([(apex, 0); 2], 1);
    'portals: while next < portals.len() {
        for (side, other, sign) in [(0, 1, 1.0), (1, 0, -1.0)] {
            let ((own, _), (far, far_portal), new) = (sides[side], sides[other], portals[next][side]);
            // Above 0 if `to` is further to this side than `from`.
            let outwards = |from: Vec3, to: Vec3| sign * (from - apex).xz().perp_dot((to - apex).xz());
            if outwards(own, new) > 0.0 {
                continue;
            }
            // Nothing crosses a side that ends at the apex, so each corner is at a later portal than the last.
            if outwards(far, new) < 0.0 {
                corners.push(far);
                (apex, next, sides) = (far, far_portal + 1, [sides[other]; 2]);
                continue 'portals;
            }
            sides[side] = (new, next);
        }
        next += 1;
    }
    corners
}

#[cfg(test)]
mod tests {
    use marchland_space::Random;

    use super::*;

    #[test]
    fn it_turns_only_where_it_must() {
        let portal = |x, left, right| [Vec3::new(x, 0.0, left), Vec3::new(x, 0.0, right)];
        let portals =
            [portal(0.0, 0.0, 0.0), portal(1.0, 9.0, -9.0), portal(2.0, 9.0, 1.0), portal(4.0, 0.0, 0.0)];
        assert_eq!(pull_taut(&portals, 0.5), [Vec3::new(2.0, 0.0, 1.5)]);
    }

    #[test]
    fn portals_of_any_width_and_in_any_order_give_no_more_than_a_corner_each() {
        let mut random = Random::new(1);
        for _ in 0..10_000 {
            let mut point = || Vec3::new(random.unit(), 0.0, random.unit()) * 2.0 + 200.0;
            let portals = [(); 8].map(|()| [point(), point()]);
            assert!(pull_taut(&portals, 0.4).len() <= portals.len());
        }
    }
}
