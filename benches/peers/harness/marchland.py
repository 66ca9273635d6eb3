"""Measures Marchland, by way of `benches/measure`."""

import json
import os
import subprocess
import sys
import time

from . import machine
from .build import MARCHLAND, ROOT
from .runs import Figures, Run
from .workloads import Workload


def measure_marchland(workload: Workload) -> Run:
    command = [str(ROOT / "benches/measure"), workload.name, str(workload.clients)]
    environment = os.environ | {"CLUSTER_BIN": str(MARCHLAND)}

    start = time.monotonic()
    idle_before = machine.idle_seconds()
    cpu_before = machine.ended_children_cpu_seconds()
    finished = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
    other_cores = machine.other_cores(
        seconds=time.monotonic() - start,
        idle=machine.idle_seconds() - idle_before,
        own_cpu=machine.ended_children_cpu_seconds() - cpu_before,
    )

    if finished.returncode != 0:
        sys.stderr.write(finished.stdout)
    try:
        report = json.loads(finished.stdout.strip().rpartition("\n")[2])
    except json.JSONDecodeError:
        return Run(figures=None, faults=[f"benches/measure gave no figures (status {finished.returncode})"])

    figures = Figures(
        cpu_ms_per_tick=report["cpu_ms_per_tick"],
        ticks_per_s=report["ticks_per_s"],
        bytes_per_update=report["bytes_per_update"],
        entities_in_view=report["updates_per_tick"],
        memory_mib=report["rss_mib"],
    )
    run = Run(figures, details={"processes": report["processes"]})
    if finished.returncode != 0:
        run.faults.append("the bots' checks failed")
    run.check_machine_was_idle(other_cores)
    run.check_view(figures.entities_in_view, workload.entities_in_view)
    return run
