"""Logs in to Marchland, walks over a region border, harvests something and leaves: gather.py [URL]

MARCHLAND_TOKEN may hold a JWT, or a guest's token. Without it, this is a new guest.
"""

import math
import os
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from websockets import ConnectionClosed, Subprotocol, WebSocketException
from websockets.sync.client import ClientConnection, connect

from marchland.v1.client_pb2 import ClientMessage, Command, Hello, Input, StartHarvest
from marchland.v1.server_pb2 import HARVEST_OUTCOME_COMPLETED, HarvestOutcome, OwnState, ServerMessage
from marchland.v1.view_pb2 import ChunkStatic, View
from marchland.v1.world_pb2 import ItemStack, ObjectId

Point = tuple[float, float]  # x and z, in metres


class Player:
    """A session, and as much of the world as a gatherer needs to know."""

    def __init__(self, socket: ClientConnection, token: str) -> None:
        self.socket = socket
        self.own = OwnState()
        self.bag: list[ItemStack] = []
        self.chunks: dict[int, ChunkStatic] = {}  # by key
        self.depleted: dict[int, set[int]] = {}  # object indices, by chunk key
        self.send(ClientMessage(hello=Hello(token=token)))  # Names are unique, so the server makes one up.
        self.welcome = self.receive().welcome
        self.last_input, self.last_command = 0, self.welcome.command_mark
        while not self.receive().update.ready:
            pass

    @property
    def position(self) -> Point:
        return self.own.position.x, self.own.position.z

    def send(self, message: ClientMessage) -> None:
        with suppress(ConnectionClosed):  # The goodbye that says why may still be waiting for `receive`.
            self.socket.send(message.SerializeToString())

    def receive(self) -> ServerMessage:
        """Waits for the next message and applies it. One comes each tick, so this also sets our pace."""
        message = ServerMessage.FromString(self.socket.recv(timeout=30, decode=False))
        if message.HasField("goodbye"):
            goodbye = message.goodbye
            advice = f" (try again in {math.ceil(goodbye.retry_after)} s)" if goodbye.retry_after else ""
            sys.exit(f"The server said goodbye: {goodbye.message}{advice}")
        update = message.update
        if update.HasField("own"):
            self.own = update.own
        if update.HasField("inventory"):
            self.bag = [slot.stack for slot in update.inventory.slots]
        if update.notices:
            self.send(ClientMessage(notice_ack=update.notices[-1].number))
        self.apply(message.view)
        return message

    def apply(self, view: View) -> None:
        for key in view.dropped:
            del self.chunks[key], self.depleted[key]
        for chunk in view.statics:
            self.chunks[chunk.key] = chunk
        for snapshot in view.snapshots:
            self.depleted[snapshot.key] = set(snapshot.depleted)
        for events in view.events:
            self.depleted[events.key].update(events.depleted)
            self.depleted[events.key].difference_update(events.regrown)

    def step(self, yaw: float, pace: float = 1) -> None:
        self.last_input += 1
        step = Input(sequence=self.last_input, move_x=pace * math.sin(yaw), move_z=pace * math.cos(yaw))
        self.send(ClientMessage(inputs=[step]))
        self.receive()

    def walk(self, goal: Point, within: float) -> None:
        """Heads straight for the goal, with a random detour whenever something blocks the way."""
        for _ in range(300):
            start = self.position
            if math.dist(start, goal) <= within:
                return self.step(0, pace=0)
            yaw = math.atan2(goal[0] - start[0], goal[1] - start[1])
            for _ in range(4):
                self.step(yaw)
            if math.dist(start, self.position) < self.own.move_speed * self.welcome.movement.step_seconds:
                yaw += random.choice((-1, 1)) * random.uniform(1.2, 2.2)
                for _ in range(random.randint(5, 25)):
                    self.step(yaw)
        sys.exit("Found no way through.")

    def harvestables(self) -> Iterator[tuple[Point, ObjectId]]:
        size, types = self.welcome.zone.chunk_size, self.welcome.catalogue.objects
        for key, chunk in self.chunks.items():
            for index, placed in enumerate(chunk.objects):
                if types[placed.type].resource and index not in self.depleted[key]:
                    place = chunk.x * size + placed.x / 64, chunk.z * size + placed.z / 64
                    yield place, ObjectId(chunk_x=chunk.x, chunk_z=chunk.z, index=index)

    def harvest(self, target: ObjectId) -> bool:
        self.last_command += 1
        command = Command(number=self.last_command, start_harvest=StartHarvest(object=target))
        self.send(ClientMessage(commands=[command]))
        while True:
            for notice in self.receive().update.notices:
                if notice.result.HasField("refusal"):
                    print(f"The harvest was refused: {notice.result.refusal.message}")
                    return False
                if notice.harvest_ended.outcome == HARVEST_OUTCOME_COMPLETED:
                    print(f"Harvested {describe([notice.harvest_ended.items])}.")
                    return True
                if notice.HasField("harvest_ended"):
                    print(f"The harvest was cut short: {HarvestOutcome.Name(notice.harvest_ended.outcome)}")
                    return False
            self.send(ClientMessage(harvest_heartbeat=True))


def describe(stacks: Iterable[ItemStack]) -> str:
    return ", ".join(f"{stack.quantity} {stack.item}" for stack in stacks)


def play(player: Player) -> None:
    x, z = player.position
    print(f"Logged in at ({x:.0f}, {z:.0f}) with {describe(player.bag)}.")
    region_size = player.welcome.zone.chunk_size * player.welcome.zone.region_chunks
    border = round(x / region_size) * region_size
    # The next region takes over 4 m past the border. Aiming well beyond leaves room for a house on the goal.
    player.walk((border + (20 if x < border else -20), z), within=12)
    print(f"Walked over the border at x = {border:.0f}. Handoffs: {player.own.handoffs}.")
    for _ in range(20):
        place, target = min(player.harvestables(), key=lambda found: math.dist(found[0], player.position))
        player.walk(place, within=player.welcome.catalogue.reach / 2)
        if player.harvest(target):
            return print(f"The bag holds {describe(player.bag)}.")
    sys.exit("Could not harvest anything.")


if __name__ == "__main__":
    url = sys.argv[1] if len(sys.argv) > 1 else "ws://127.0.0.1:7800/ws"
    try:
        with connect(url, subprotocols=[Subprotocol("marchland.v1")], max_size=16 << 20) as socket:
            play(Player(socket, os.environ.get("MARCHLAND_TOKEN", "")))
    except (OSError, WebSocketException) as error:
        sys.exit(f"Cannot reach the server at {url}. Is it running? ({error})")
