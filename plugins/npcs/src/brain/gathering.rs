//! A gatherer harvests into its own bag until it has enough, and then leaves it all on the ground at home.

use marchland_harvest::looks_depleted;
use marchland_kernel::{
    game::{HANDOFF_MARGIN_METRES, ObjectKind, SolidShape},
    prelude::*,
    space::{Land, Object, ObjectId, Rect, at_ground_level},
    terrain::HORIZON_METRES,
};

use super::Brain;
use crate::{
    actions::Action,
    words::{Emotion, Progress, tenths},
};

/// With nothing to harvest, it waits this long before it looks again.
const REST_SECONDS: f32 = 5.0;

impl Brain<'_, '_> {
    pub fn gather(&mut self) {
        if self.mind.busy_for > 0 {
            return;
        }
        let carried = self.bag.map_or(0, |bag| bag.item_count());
        let is_laden = carried >= self.kind.carries.into();
        let target = self.mind.object.and_then(|id| self.standing(id)).or_else(|| {
            self.mind.behaviour.set_waypoint(0);
            (!is_laden).then(|| self.choose_object())?
        });
        self.mind.object = target.map(|(id, _)| id);
        match target {
            Some((id, _)) if self.mind.is_at_work() => _ = self.try_to(Action::Harvest(id)),
            Some((id, object)) => self.go_to_work(id, &object),
            None if !self.make_for(self.mind.home) => {}
            None if carried == 0 => self.mind.busy_for = tenths(REST_SECONDS),
            None if self.try_to(Action::Unload) => self.mind.feel(Emotion::Happy, None),
            None => {}
        }
    }

    fn go_to_work(&mut self, id: ObjectId, object: &Object) {
        let (layout, here) = (self.around.region.layout, self.around.region.id);
        let owner = layout.region_of(id.chunk);
        match self.go_to(self.place_to_stand(object)) {
            Progress::Arrived if owner == here => {
                self.mind.busy_for =
                    tenths(self.object_kind(object).harvest_time / self.kind.harvest_speed).max(1);
                self.mind.behaviour.set_waypoint(1);
            }
            // Only from there would the owner keep it.
            Progress::Arrived
                if layout.region_area(owner).grown(HANDOFF_MARGIN_METRES).contains(self.here()) =>
            {
                self.try_to(Action::CrossInto(owner));
            }
            Progress::Arrived | Progress::Lost => {
                self.mind.object = None;
                self.mind.feel(Emotion::Confused, None);
            }
            _ => {}
        }
    }

    fn object_kind(&self, object: &Object) -> &ObjectKind {
        self.around.region.game.objects.values().nth(object.kind).expect("chunks are made from the same game")
    }

    fn place_to_stand(&self, object: &Object) -> Vec3 {
        let solid = self.object_kind(object).solid.and_then(SolidShape::solid);
        let clearance = solid.map_or(0.0, |solid| solid.footprint.extent() * object.scale)
            + 2.0 * self.around.region.movement.radius;
        at_ground_level(object.position.xz().move_towards(self.mind.home.xz(), clearance))
    }

    /// The object, unless it is known to have been harvested.
    fn standing(&self, id: ObjectId) -> Option<(ObjectId, Object)> {
        let is_depleted = looks_depleted(&self.around.region, &self.around.entities, &self.around.ghosts, id);
        self.around
            .terrain
            .object(id)
            .filter(|it| !is_depleted && self.npc.archetype.harvests.contains(&it.kind))
            .map(|&it| (id, it))
    }

    /// A near one, but not always the nearest: that may be out of reach, or harvested where it cannot see.
    fn choose_object(&mut self) -> Option<(ObjectId, Object)> {
        let (here, home, roam, mut random) =
            (self.here(), self.mind.home.xz(), self.kind.roam(), self.random.clone());
        let area = Rect::around(here, HORIZON_METRES).intersection(Rect::around(home, roam));
        let chunks = self
            .around
            .region
            .layout
            .chunks_in(area)
            .iter()
            .filter_map(|chunk| self.around.terrain.chunk(chunk));
        let objects = chunks.flat_map(|chunk| {
            (0..).map(|index| ObjectId { chunk: chunk.position, index }).zip(&chunk.objects)
        });
        let wanted = objects.filter(|(_, it)| {
            self.npc.archetype.harvests.contains(&it.kind) && it.position.xz().distance(home) <= roam
        });
        let rated = wanted.filter_map(|(id, it)| {
            Some((it.position.xz().distance(here) * random.between(1.0, 3.0), self.standing(id)?))
        });
        rated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, target)| target)
    }
}
