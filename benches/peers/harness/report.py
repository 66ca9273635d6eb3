"""A workload's runs in Markdown: the figures, Marchland's targets, and what was wrong with any run."""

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
    parts = [heading(workload, runs), figures_table(runs), targets_table(workload, runs), remarks(runs)]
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


def targets_table(workload: Workload, runs: Runs) -> str:
    our_runs = runs.get(Server.MARCHLAND, [])
    ours = medians(our_runs)
    if ours is None:
        return ""

    rows = []
    max_ratios = {Server.FLOOR: workload.max_ratio_to_floor, Server.COLYSEUS: workload.max_ratio_to_colyseus}
    for peer, max_ratio in max_ratios.items():
        if theirs := medians(runs.get(peer, [])):
            ratio = ours.cpu_ms_per_tick / theirs.cpu_ms_per_tick
            rows.append(target_row(f"CPU, ratio to {TITLES[peer]}", ratio, max_ratio, our_runs + runs[peer]))
    rows.append(target_row("bytes an update", ours.bytes_per_update, workload.max_bytes_per_update, our_runs))
    return table(["Marchland", "measured", "target, at most", "result"], rows)


def target_row(title: str, measured: float, limit: float, basis: list[Run]) -> list[str]:
    result = "met" if measured <= limit else "missed"
    return [title, f"{measured:.2f}", f"{limit:.2f}", result + validity_mark(basis)]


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
