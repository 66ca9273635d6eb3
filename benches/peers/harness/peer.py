"""Measures the floor, Colyseus or bevy_replicon."""

import os
import time
from contextlib import ExitStack
from dataclasses import astuple, dataclass

from . import machine
from .build import COLYSEUS, PEER_BINARIES
from .processes import Follower, Process, parse_totals, pinned
from .runs import Figures, Run, Server
from .workloads import Workload

PORT = int(os.environ.get("PEERS_PORT", 42100))
WARM_UP_SECONDS = 8
WINDOW_SECONDS = 15
FLOOR_BYTES_PER_UPDATE = 6
COLYSEUS_READ_BUFFER_BYTES = 32768
FEWEST_PROBE_CHECKS = 2


class Stopped(Exception):
    """The server is gone before its time."""


@dataclass(frozen=True)
class Totals:
    """Since the start, or between two ticks."""

    seconds: float
    server_cpu: float
    client_cpu: float
    idle: float
    frames_sent: int
    frames_received: int
    bytes_received: int
    updates: int
    inputs: int

    def __sub__(self, earlier: "Totals") -> "Totals":
        return Totals(*(now - then for now, then in zip(astuple(self), astuple(earlier))))


@dataclass(frozen=True)
class Peer:
    """A running server and its clients."""

    server: Process
    load: Follower | None = None
    probe: Follower | None = None

    def totals_after(self, seconds: float) -> Totals:
        """As of the end of the first tick that ends that long from now."""
        deadline = time.monotonic() + seconds
        for line in self.server.stdout:
            if time.monotonic() >= deadline:
                return self.totals_at(line)
        raise Stopped("the server stopped early")

    def totals_at(self, progress_line: str) -> Totals:
        frames_sent, updates, inputs, bytes_sent = parse_totals(progress_line)
        frames_received, bytes_received = self.load.totals[:2] if self.load else (frames_sent, bytes_sent)
        clients = [client.process for client in (self.load, self.probe) if client]
        return Totals(
            seconds=time.monotonic(),
            server_cpu=machine.cpu_seconds(self.server.pid),
            client_cpu=sum(machine.cpu_seconds(client.pid) for client in clients),
            idle=machine.idle_seconds(),
            frames_sent=frames_sent,
            frames_received=frames_received,
            bytes_received=bytes_received,
            updates=updates,
            inputs=inputs,
        )

    def client_faults(self) -> list[str]:
        faults = []
        if self.load:
            _, _, dropped = self.load.totals
            if dropped > 0:
                faults.append(f"{dropped} clients lost their connection")
        if self.probe:
            passed, failed = self.probe.totals
            if failed > 0 or passed < FEWEST_PROBE_CHECKS:
                faults.append(f"the SDK client passed {passed} checks and failed {failed}")
        return faults


def measure_peer(server: Server, workload: Workload) -> Run:
    try:
        with ExitStack() as processes:
            peer = STARTERS[server](processes, workload)
            # Ticks begin once every client has joined.
            peer.totals_after(0)
            before = peer.totals_after(WARM_UP_SECONDS)
            after = peer.totals_after(WINDOW_SECONDS)
            return judge(peer, workload, after - before)
    except Stopped as reason:
        return Run(figures=None, faults=[str(reason)])


def judge(peer: Peer, workload: Workload, window: Totals) -> Run:
    if window.frames_sent == 0 or window.frames_received == 0:
        return Run(figures=None, faults=["no frames arrived", *peer.client_faults()])

    ticks = window.frames_sent / workload.clients
    entities_in_view = window.updates / window.frames_sent
    figures = Figures(
        cpu_ms_per_tick=1000 * window.server_cpu / ticks,
        ticks_per_s=ticks / window.seconds,
        bytes_per_update=window.bytes_received / window.frames_received / entities_in_view,
        entities_in_view=entities_in_view,
        memory_mib=machine.peak_memory_mib(peer.server.pid),
    )
    run = Run(figures, faults=peer.client_faults())
    run.details["inputs_per_client_s"] = window.inputs / workload.clients / window.seconds
    own_cpu = window.server_cpu + window.client_cpu
    run.check_machine_was_idle(machine.other_cores(window.seconds, window.idle, own_cpu))
    run.check_frames_arrived(window.frames_received / window.frames_sent)
    run.check_view(entities_in_view, workload.entities_in_view)
    run.check_clients_kept_up(window.client_cpu / window.seconds)
    return run


def start_floor(processes: ExitStack, workload: Workload) -> Peer:
    server = listen(processes, PEER_BINARIES / "floor", PORT, workload.clients, workload.entities_in_view)
    # One frame and its header.
    read_buffer_bytes = FLOOR_BYTES_PER_UPDATE * workload.entities_in_view + 64
    return Peer(server, start_load(processes, workload.clients, read_buffer_bytes, matchmake=False))


def start_colyseus(processes: ExitStack, workload: Workload) -> Peer:
    server = listen(processes, "node", COLYSEUS / "server.js", PORT, *world_arguments(workload))
    probe = processes.enter_context(pinned(machine.CLIENT_CORE, "node", COLYSEUS / "probe.js", PORT))
    load = start_load(processes, workload.clients - 1, COLYSEUS_READ_BUFFER_BYTES, matchmake=True)
    return Peer(server, load, Follower(probe, columns=2))


def start_replicon(processes: ExitStack, workload: Workload) -> Peer:
    command = (PEER_BINARIES / "replicon", *world_arguments(workload))
    return Peer(processes.enter_context(pinned(machine.SERVER_CORE, *command)))


STARTERS = {Server.FLOOR: start_floor, Server.COLYSEUS: start_colyseus, Server.REPLICON: start_replicon}


def world_arguments(workload: Workload) -> tuple[int, ...]:
    return workload.clients, workload.npcs, workload.side_metres, workload.view_chunks


def listen(processes: ExitStack, *command: object) -> Process:
    """Starts a server, and returns once it takes connections."""
    server = processes.enter_context(pinned(machine.SERVER_CORE, *command))
    if server.stdout.readline() != "ready\n":
        raise Stopped("the server did not start")
    return server


def start_load(processes: ExitStack, clients: int, read_buffer_bytes: int, *, matchmake: bool) -> Follower:
    command = (PEER_BINARIES / "load", PORT, clients, read_buffer_bytes, str(matchmake).lower())
    return Follower(processes.enter_context(pinned(machine.CLIENT_CORE, *command)), columns=3)
