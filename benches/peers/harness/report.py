"""A workload's runs in Markdown: the figures, and what was wrong with any run."""

from dataclasses import astuple
from statistics import median

from .runs import Figures, Run, Server
from .workloads import Workload

Runs = dict[Server, list[Run]]

TITLES = {
    Server.FLOOR: "floor",
    Server.COLYSEUS: "Colyseus",
    Server.REPLICON: "bevy_replicon (no sockets)",
    Server.MARCHLAND: "Marchland",
}


def report(workload: Workload, runs: Runs) -> str:
    parts = [heading(workload, runs), figures_table(runs), ratios(runs), remarks(runs)]
    return "\n\n".join(part for part in parts if part)


def heading(workload: Workload, runs: Runs) -> str:
    count = max(map(len, runs.values()))
    basis = "one run" if count == 1 else f"medians of {count} runs"
    return f"### {workload.name}: {workload.clients:,} players, {workload.npcs:,} NPCs ({basis})"


def figures_table(runs: Runs) -> str:
    columns = ["server", "CPU ms a tick", "ticks/s", "bytes an update", "entities in view", "memory, MiB"]
    rows = []
    for server, own_runs in runs.items():
        figures = medians(own_runs)
        cells = figure_cells(figures) if figures else ["-"] * (len(columns) - 1)
        rows.append([TITLES[server] + validity_mark(own_runs), *cells])
    return table(columns, rows)


def figure_cells(figures: Figures) -> list[str]:
    return [
        f"{figures.cpu_ms_per_tick:.1f}",
        f"{figures.ticks_per_s:.1f}",
        f"{figures.bytes_per_update:.2f}",
        f"{figures.entities_in_view:,.0f}",
        f"{figures.memory_mib:,.0f}",
    ]


def ratios(runs: Runs) -> str:
    our_runs = runs.get(Server.MARCHLAND, [])
    ours = medians(our_runs)
    sentences = []
    if ours and (floor := medians(runs.get(Server.FLOOR, []))):
        ratio = ours.cpu_ms_per_tick / floor.cpu_ms_per_tick
        sentences.append(f"Marchland costs {ratio:.2f} times the floor{validity_mark(our_runs + runs[Server.FLOOR])}.")
    if ours and (peer := medians(runs.get(Server.COLYSEUS, []))):
        ratio, mark = peer.cpu_ms_per_tick / ours.cpu_ms_per_tick, validity_mark(our_runs + runs[Server.COLYSEUS])
        sentences.append(f"Colyseus costs {ratio:.2f} times as much as Marchland{mark}.")
    return " ".join(sentences)


def remarks(runs: Runs) -> str:
    lines = []
    for server, own_runs in runs.items():
        for number, run in enumerate(own_runs, start=1):
            subject = f"- {TITLES[server]}, run {number}"
            lines += [f"{subject}, is not valid: {fault}." for fault in run.faults]
            lines += [f"{subject}: {caution}." for caution in run.cautions]
    return "\n".join(lines)


def medians(runs: list[Run]) -> Figures | None:
    """Of every run that gave figures, valid or not."""
    rows = [astuple(run.figures) for run in runs if run.figures]
    return Figures(*map(median, zip(*rows))) if rows else None


def validity_mark(runs: list[Run]) -> str:
    return " **(not valid)**" if any(run.faults for run in runs) else ""


def table(columns: list[str], rows: list[list[str]]) -> str:
    alignments = ["---"] + ["---:"] * (len(columns) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [columns, alignments, *rows])
