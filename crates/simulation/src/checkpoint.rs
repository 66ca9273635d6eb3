//! A region between two ticks, whole: what is saved, and the little that a load starts afresh.

use marchland_cluster_proto::{Checkpoint, Record};

use crate::{
    Ground, LoadError, Region,
    border::{ghosts::Ghosts, post::Post},
    combat::past::Past,
    entity::{Entities, to_record},
    output::saving,
    quota::Quota,
    scripts::Scripts,
    setting::Dice,
};

impl Region {
    pub fn checkpoint(&self) -> Checkpoint {
        let (world, post) = (&self.world, self.world.resource::<Post>());
        let entities =
            world.resource::<Entities>().in_order().map(|(_, entity)| to_record(world.entity(entity)));
        let Ghosts { strips, passing, .. } = world.resource();
        let ((dice, dice_position), quota) = (world.resource::<Dice>().0.state(), world.resource::<Quota>());
        Checkpoint {
            state: Some(Record { entities: entities.collect(), ..saving::region_record(world) }),
            asked: post.held().map(|held| held.asked).collect(),
            mail_cursor: post.cursor,
            dice,
            dice_position,
            sent_bytes: quota.sent_bytes as u64,
            broadcast_bytes: quota.broadcast_bytes as u64,
            unsaved_bytes: quota.unsaved_bytes as u64,
            strips: strips.values().cloned().collect(),
            passing: passing.clone(),
            past: world.resource::<Past>().to_messages(),
            breakers: world.resource::<Scripts>().vm().breakers(),
        }
    }

    pub fn restore(ground: Ground, checkpoint: Checkpoint) -> Result<Self, LoadError> {
        let Checkpoint { state, asked, mail_cursor, dice, strips, passing, past, breakers, .. } = checkpoint;
        let mut region =
            Self::load(ground, vec![("checkpoint".into(), state.unwrap_or_default())], mail_cursor, dice)?;
        region.world.insert_resource(Dice(marchland_game::Dice::resume((dice, checkpoint.dice_position))));
        region
            .world
            .resource_mut::<Post>()
            .held_mut()
            .zip(asked)
            .for_each(|(held, asked)| held.asked = asked);
        let quota = region.world.resource_mut::<Quota>().into_inner();
        (quota.sent_bytes, quota.broadcast_bytes) =
            (checkpoint.sent_bytes as usize, checkpoint.broadcast_bytes as usize);
        quota.unsaved_bytes = checkpoint.unsaved_bytes as usize;
        let mut ghosts = region.world.resource_mut::<Ghosts>();
        strips.into_iter().for_each(|strip| ghosts.receive(strip));
        ghosts.passing = passing;
        region.world.insert_resource(Past::from_messages(past));
        region.world.resource_mut::<Scripts>().vm_mut().add_breakers(&breakers);
        Ok(region)
    }
}
