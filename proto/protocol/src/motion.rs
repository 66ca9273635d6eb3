//! Writes and reads the numbers of [`View::motion`](crate::View::motion).

use crate::Pose;

/// Most entries have only moved, and little in height, so their mask makes room for that one number.
const SHORT: u32 = 1;
const SHORT_FLAG_BITS: u32 = 2;
const ROTATION: u32 = 2;
const POSITION: u32 = 4;
const ANIMATION: u32 = 8;
const PITCH: u32 = 16;
const ROLL: u32 = 32;

/// With its continuation bit, a slot mask fills a four-byte varint.
const GROUP_SLOTS: usize = 27;
const MORE_GROUPS: u32 = 1;

/// Writes the block that takes a chunk's slots from `before` to `after`, or nothing if they are equal.
pub fn write_block<P>(key: u32, before: &[P], after: &[P], mut write: impl FnMut(u32))
where
    P: Copy + PartialEq + Into<Pose>,
{
    let Some(last_change) = before.iter().zip(after).rposition(|(old, new)| old != new) else {
        return;
    };
    write(key);
    let groups = before[..=last_change].chunks(GROUP_SLOTS).zip(after.chunks(GROUP_SLOTS));
    for (group, (before, after)) in groups.enumerate() {
        let changes = before.iter().zip(after).enumerate().filter(|(_, (old, new))| old != new);
        let more = if group < last_change / GROUP_SLOTS { MORE_GROUPS } else { 0 };
        write(changes.clone().fold(more, |mask, (slot, _)| mask | 2 << slot));
        changes.for_each(|(_, (&old, &new))| write_entry(&old.into(), &new.into(), &mut write));
    }
}

/// Likewise for a few slots, in rising order, each with its pose before and after.
pub fn write_sparse_block(key: u32, slots: &[(usize, Pose, Pose)], mut write: impl FnMut(u32)) {
    let Some(last_change) = slots.iter().rposition(|(_, old, new)| old != new) else { return };
    let (mut rest, last_group) = (&slots[..=last_change], slots[last_change].0 / GROUP_SLOTS);
    write(key);
    for group in 0..=last_group {
        let members;
        (members, rest) = rest.split_at(rest.iter().take_while(|it| it.0 / GROUP_SLOTS == group).count());
        let changes = members.iter().filter(|(_, old, new)| old != new);
        let more = if group < last_group { MORE_GROUPS } else { 0 };
        write(changes.clone().fold(more, |mask, (slot, ..)| mask | 2 << (slot % GROUP_SLOTS)));
        changes.for_each(|(_, old, new)| write_entry(old, new, &mut write));
    }
}

fn write_entry(old: &Pose, new: &Pose, write: &mut impl FnMut(u32)) {
    let zigzag = |change: i32| ((change << 1) ^ (change >> 31)) as u32;
    let [x, y, z] =
        [new.x.wrapping_sub(old.x), new.y.wrapping_sub(old.y), new.z.wrapping_sub(old.z)].map(zigzag);
    let (moved, turned) = (x | y | z != 0, new.yaw != old.yaw);
    let animated = (new.animation, new.blend) != (old.animation, old.blend);
    let (pitched, rolled) = (new.pitch != old.pitch, new.roll != old.roll);
    let changes =
        [(moved, POSITION), (turned, ROTATION), (animated, ANIMATION), (pitched, PITCH), (rolled, ROLL)];
    let mask = changes.into_iter().fold(0, |mask, (changed, bit)| mask | (u32::from(changed) * bit));
    let is_short = mask & !ROTATION == POSITION && y.leading_zeros() >= SHORT_FLAG_BITS;
    write(if is_short { y << SHORT_FLAG_BITS | mask & ROTATION | SHORT } else { mask });
    if turned {
        write(new.yaw);
    }
    if is_short {
        write(x);
        return write(z);
    }
    if moved {
        [x, y, z].into_iter().for_each(&mut *write);
    }
    if animated {
        write(new.animation);
        write(new.blend);
    }
    if pitched {
        write(new.pitch);
    }
    if rolled {
        write(new.roll);
    }
}

/// What changed in one slot of one chunk.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Entry {
    pub key: u32,
    pub slot: u32,
    shift: [i32; 3],
    yaw: Option<u32>,
    animation: Option<(u32, u32)>,
    pitch: Option<u32>,
    roll: Option<u32>,
}

impl Entry {
    pub fn apply(&self, pose: &mut Pose) {
        pose.x = pose.x.wrapping_add(self.shift[0]);
        pose.y = pose.y.wrapping_add(self.shift[1]);
        pose.z = pose.z.wrapping_add(self.shift[2]);
        pose.yaw = self.yaw.unwrap_or(pose.yaw);
        pose.pitch = self.pitch.unwrap_or(pose.pitch);
        pose.roll = self.roll.unwrap_or(pose.roll);
        (pose.animation, pose.blend) = self.animation.unwrap_or((pose.animation, pose.blend));
    }
}

/// The numbers ended in the middle of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Truncated;

/// Reads every entry of every block.
pub fn read_blocks<E: From<Truncated>>(
    numbers: &[u32],
    mut visit: impl FnMut(Entry) -> Result<(), E>,
) -> Result<(), E> {
    let mut numbers = numbers.iter().copied();
    while let Some(key) = numbers.next() {
        let mut next = || numbers.next().ok_or(Truncated);
        let mut first_slot = 0u32;
        loop {
            let mask = next()?;
            let mut slots = mask >> 1;
            while slots != 0 {
                let slot = first_slot.saturating_add(slots.trailing_zeros());
                visit(Entry { key, slot, ..read_entry(&mut next)? })?;
                slots &= slots - 1;
            }
            if mask & MORE_GROUPS == 0 {
                break;
            }
            first_slot = first_slot.saturating_add(GROUP_SLOTS as u32);
        }
    }
    Ok(())
}

fn read_entry(next: &mut impl FnMut() -> Result<u32, Truncated>) -> Result<Entry, Truncated> {
    let mut entry = Entry::default();
    let unzigzag = |number: u32| (number >> 1) as i32 ^ -((number & 1) as i32);
    let mut presence = next()?;
    if presence & SHORT != 0 {
        entry.yaw = (presence & ROTATION != 0).then(&mut *next).transpose()?;
        entry.shift = [next()?, presence >> SHORT_FLAG_BITS, next()?].map(unzigzag);
        return Ok(entry);
    }
    while presence != 0 {
        match 1 << presence.trailing_zeros() {
            POSITION => entry.shift = [next()?, next()?, next()?].map(unzigzag),
            ROTATION => entry.yaw = Some(next()?),
            ANIMATION => entry.animation = Some((next()?, next()?)),
            PITCH => entry.pitch = Some(next()?),
            ROLL => entry.roll = Some(next()?),
            _ => drop(next()?),
        }
        presence &= presence - 1;
    }
    Ok(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(before: &[Pose], after: &[Pose]) -> Vec<u32> {
        let mut numbers = Vec::new();
        write_block(9, before, after, |number| numbers.push(number));
        numbers
    }

    fn apply(numbers: &[u32], poses: &mut [Pose]) -> Result<(), Truncated> {
        read_blocks(numbers, |entry| {
            entry.apply(&mut poses[entry.slot as usize]);
            Ok(())
        })
    }

    #[test]
    fn a_block_is_laid_out_as_the_proto_file_says() {
        let before = [Pose::default(); 2];
        let after = [Pose::default(), Pose { x: -1, y: 1, z: 2, yaw: 64, ..Pose::default() }];
        assert_eq!(block(&before, &after), [9, 4, 11, 64, 1, 4]);
        assert_eq!(block(&before, &before), [0u32; 0]);
    }

    #[test]
    fn changes_in_distant_slots_and_of_any_size_survive() {
        let mut poses = vec![Pose { x: i32::MAX, ..Pose::default() }; 100];
        let mut after = poses.clone();
        (after[25].y, after[26].x) = (i32::MIN, i32::MIN);
        (after[27].y, after[27].pitch, after[28].roll) = (-70_000, 64, 200);
        (after[81].animation, after[81].blend) = (2, 255);
        apply(&block(&poses, &after), &mut poses).unwrap();
        assert_eq!(poses, after);
    }

    #[test]
    fn unknown_fields_are_skipped_and_cut_blocks_are_refused() {
        let numbers = [9, 0b10, ANIMATION | 64 | 256, 1, 200, 777, 777];
        let mut poses = [Pose::default()];
        apply(&numbers, &mut poses).unwrap();
        assert_eq!(poses[0], Pose { animation: 1, blend: 200, ..Pose::default() });
        for cut in 1..numbers.len() {
            assert_eq!(apply(&numbers[..cut], &mut poses), Err(Truncated));
        }
    }
}
