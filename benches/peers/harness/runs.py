"""The outcome of one server's run on one workload, and the rules for whether it counts."""

from dataclasses import dataclass, field
from enum import Enum

# An idle machine shows up to about 0.1.
MAX_OTHER_CORES = 0.2
MAX_UNRECEIVED_SHARE = 0.05
# Fewer would flatter a server. More only costs it, and Marchland's figure, from 25 bots, can be that far over.
LEAST_VIEW_SHARE, MOST_VIEW_SHARE = 0.9, 1.2
BUSY_CLIENT_CORES = 0.9


class Server(Enum):
    FLOOR = "floor"
    COLYSEUS = "colyseus"
    REPLICON = "replicon"
    MARCHLAND = "marchland"


@dataclass(frozen=True)
class Figures:
    cpu_ms_per_tick: float
    ticks_per_s: float
    bytes_per_update: float
    entities_in_view: float
    memory_mib: float


@dataclass
class Run:
    # None if the run did not get far enough to give any.
    figures: Figures | None
    # Why the run is not valid.
    faults: list[str] = field(default_factory=list)
    # What a reader should know of a run that may be valid all the same.
    cautions: list[str] = field(default_factory=list)
    # The figures behind those judgements, and any others.
    details: dict[str, object] = field(default_factory=dict)

    def check_machine_was_idle(self, other_cores: float) -> None:
        self.details["other_cores"] = other_cores
        if other_cores > MAX_OTHER_CORES:
            self.faults.append(f"other work took {other_cores:.2f} of a core")

    def check_frames_arrived(self, received_share: float) -> None:
        self.details["received_share"] = received_share
        if abs(received_share - 1) > MAX_UNRECEIVED_SHARE:
            self.faults.append(f"the clients received {received_share:.0%} of the frames")

    def check_view(self, seen: float, expected: int) -> None:
        if not LEAST_VIEW_SHARE <= seen / expected <= MOST_VIEW_SHARE:
            self.faults.append(f"a client got {seen:.0f} entities a tick, where the workload has {expected}")

    def check_clients_kept_up(self, client_cores: float) -> None:
        self.details["client_cores"] = client_cores
        if client_cores > BUSY_CLIENT_CORES:
            self.cautions.append(f"the clients took {client_cores:.2f} of a core and may have been the limit")
