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
    // The portals at which the funnel's two sides end.
    let (mut sides, mut next) = ([0, 0], 1);
    'portals: while next < portals.len() {
        for (side, other, sign) in [(0, 1, 1.0), (1, 0, -1.0)] {
            let [own, far, new] =
                [portals[sides[side]][side], portals[sides[other]][other], portals[next][side]];
            // Above 0 if `to` is further to this side than `from`.
            let outwards = |from: Vec3, to: Vec3| sign * (from - apex).xz().perp_dot((to - apex).xz());
            if outwards(own, new) > 0.0 {
                continue;
            }
            if outwards(far, new) >= 0.0 {
                sides[side] = next;
                continue;
            }
            corners.push(far);
            (apex, next, sides) = (far, sides[other] + 1, [sides[other]; 2]);
            continue 'portals;
        }
        next += 1;
    }
    corners
}
