"""The two workloads. benches/games has the same worlds for Marchland."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    clients: int
    npcs: int
    side_metres: int
    # With 0, everyone sees everything.
    view_chunks: int
    # For the average client. It sets the size of the floor's frames.
    entities_in_view: int


FIELD = Workload(
    name="field",
    clients=500,
    npcs=2000,
    side_metres=1600,
    view_chunks=6,
    entities_in_view=333,
)
CROWD = Workload(
    name="crowd",
    clients=1000,
    npcs=0,
    side_metres=100,
    view_chunks=0,
    entities_in_view=1000,
)
WORKLOADS = {workload.name: workload for workload in (FIELD, CROWD)}
