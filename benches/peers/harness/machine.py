"""What Linux tells about cores, CPU time and memory."""

import os
import resource
from pathlib import Path

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE = CORES[0]
CLIENT_CORE = CORES[-1]
CLOCK_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")


def allow_many_sockets() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def cpu_seconds(pid: int) -> float:
    """User and system time, of all threads."""
    fields_after_name = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    user, system = fields_after_name[11:13]
    return (int(user) + int(system)) / CLOCK_TICKS_PER_SECOND


def ended_children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def idle_seconds() -> float:
    """Of all cores together."""
    idle, waiting_for_disk = Path("/proc/stat").read_text().split()[4:6]
    return (int(idle) + int(waiting_for_disk)) / CLOCK_TICKS_PER_SECOND


def other_cores(seconds: float, idle: float, own_cpu: float) -> float:
    """How many cores' worth of those seconds was neither idle nor the benchmark's."""
    return os.sysconf("SC_NPROCESSORS_ONLN") - (idle + own_cpu) / seconds


def peak_memory_mib(pid: int) -> float:
    kib = Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]
    return int(kib) / 1024
