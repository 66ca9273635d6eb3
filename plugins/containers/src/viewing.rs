//! The character's side: its commands, and its copy of the container that it has open.

use marchland_kernel::{
    items::BAG,
    players::{Outcome, ReplyTo},
    prelude::*,
    protocol::{CloseContainer, ContainerView, Inventory, OpenContainer, PutInContainer, TakeFromContainer},
    sight::{fields_of, position_of},
    travel::Teleporting,
};
use marchland_vitals::Died;
use serde::{Deserialize, Serialize};

use crate::{Action, CONTAINER, Contents, Leave, Request, View, loose_reach, no_such_container};

/// The newest that the character has been sent. It is kept once it is closed, so that no late letter opens it again.
#[derive(Component, Serialize, Deserialize)]
struct Viewing(View);

pub fn install(region: &mut RegionBuilder) {
    region.component::<Viewing>("viewing");
    region.letter("container_view", receive);
    region.protocol_command(open);
    region.protocol_command(put);
    region.protocol_command(take);
    region
        .protocol_command(|actor, _, CloseContainer {}| {
            close(actor.world, actor.entity);
            Ok(())
        })
        .even_if_unable();

    region.listen(|world, it: &mut Left| close(world, it.entity));
    region.listen(|world, it: &mut Died| close(world, it.entity));
    region.listen(|world, it: &mut Teleporting| close(world, it.entity));
    region.fill(|_, entity, inventory: &mut Inventory| {
        if let Some(Viewing(View { container, contents: Some(contents), .. })) = entity.get() {
            let view = ContainerView {
                id: (*container).into(),
                capacity: contents.capacity,
                slots: contents.by_slot(),
            };
            inventory.container = Some(Box::new(view));
        }
    });
    region.system(Phase::PostUpdate, close_distant_containers).run_if(can_save);
}

fn open(
    actor: &mut Actor,
    reply_to: ReplyTo,
    OpenContainer { target }: OpenContainer,
) -> Result<Outcome, Error> {
    let is_a_container =
        |&id: &EntityId| fields_of(actor.world, id).is_some_and(|it| it.contains_key(&CONTAINER));
    let id = actor.known_id(&target).filter(is_a_container).ok_or_else(no_such_container)?;
    actor.check_reach(position_of(actor.world, id).ok_or_else(no_such_container)?)?;
    Ok(request(actor, id, reply_to, Action::Open, Vec::new()))
}

fn put(
    actor: &mut Actor,
    reply_to: ReplyTo,
    PutInContainer { items }: PutInContainer,
) -> Result<Outcome, Error> {
    let ((id, _), wanted) = (within_reach(actor)?, items.unwrap_or_default());
    let quantity = wanted.part_of(actor.expect::<Containers>().slots(BAG).get(&wanted.slot))?.quantity;
    let parcel = items::take(actor.world, actor.entity, (BAG, wanted.slot), quantity, Reason::Container)?;
    Ok(request(actor, id, reply_to, Action::Put(wanted.slot), vec![parcel]))
}

fn take(
    actor: &mut Actor,
    reply_to: ReplyTo,
    TakeFromContainer { items }: TakeFromContainer,
) -> Result<Outcome, Error> {
    let ((id, contents), wanted) = (within_reach(actor)?, items.unwrap_or_default());
    let items = wanted
        .part_of(contents.slots.iter().find(|(slot, _)| *slot == wanted.slot).map(|(_, stack)| stack))?;
    if !actor.expect::<Containers>().has_room_for(&items, &actor.game()) {
        return Err(Error::new(ErrorCode::BagFull, "it does not fit in the bag"));
    }
    Ok(request(actor, id, reply_to, Action::Take(wanted), Vec::new()))
}

fn request(
    actor: &mut Actor,
    container: EntityId,
    reply_to: ReplyTo,
    action: Action,
    parcels: Vec<Parcel>,
) -> Outcome {
    let (zone, position) = (actor.world.resource::<RegionInfo>().id.zone, actor.position());
    mail::send_items(actor.world, container, &Request { reply_to, action, zone, position }, parcels);
    Outcome::Awaiting
}

/// The one that is open.
fn within_reach<'a>(actor: &'a Actor) -> Result<(EntityId, &'a Contents), Error> {
    let Some(Viewing(view @ View { contents: Some(contents), .. })) = actor.get() else {
        return Err(Error::new(ErrorCode::NotOpen, "no container is open"));
    };
    actor.check_reach(view.place(actor.world)).map(|()| (view.container, contents))
}

impl View {
    /// A region that has just loaded has yet to hear from its neighbours.
    fn place(&self, world: &World) -> Vec3 {
        position_of(world, self.container).unwrap_or(self.position)
    }

    fn leave(&self, actor: &mut Actor) {
        let opening = ReplyTo { character: actor.id(), command: self.opening };
        mail::send(actor.world, self.container, &Leave(opening));
    }
}

fn receive(actor: &mut Actor, view: View) {
    let is_online = actor.get::<Session>().is_some();
    match actor.get::<Viewing>().map(|it| &it.0).filter(|known| known.opening >= view.opening) {
        Some(known) if known.opening == view.opening && known.contents.is_some() => {
            if known.revision < view.revision {
                actor.insert(Viewing(view));
            }
        }
        None if is_online => {
            close(actor.world, actor.entity);
            actor.insert(Viewing(view));
        }
        _ => view.leave(actor),
    }
}

fn close(world: &mut World, entity: Entity) {
    if let Some(mut viewing) = world.get_mut::<Viewing>(entity).filter(|it| it.0.contents.is_some()) {
        viewing.0.contents = None;
        viewing.0.clone().leave(&mut Actor { world, entity });
    }
}

fn close_distant_containers(
    world: &mut World,
    viewers: &mut QueryState<(&NetId, Entity, &Placement, &Viewing)>,
) {
    let reach = loose_reach(world);
    let distant = viewers.iter(world).filter(|(_, _, at, Viewing(view))| {
        view.contents.is_some() && view.place(world).distance(at.position) > reach
    });
    let mut distant = Vec::from_iter(distant.map(|(id, entity, ..)| (id.0, entity)));
    distant.sort();
    distant.into_iter().for_each(|(_, entity)| close(world, entity));
}
