"""Pinned child processes that print running totals, a line of integers at a time."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from .build import NODE_ENVIRONMENT

Process = subprocess.Popen[str]


@contextmanager
def pinned(core: int, *command: object) -> Iterator[Process]:
    arguments = ["taskset", "--cpu-list", str(core), *map(str, command)]
    environment = os.environ | NODE_ENVIRONMENT
    process = subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, text=True)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def parse_totals(line: str) -> list[int]:
    return [int(word) for word in line.split()]


class Follower:
    """Keeps the latest totals of a process."""

    def __init__(self, process: Process, columns: int) -> None:
        self.process = process
        self.totals = [0] * columns
        threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self) -> None:
        for line in self.process.stdout:
            self.totals = parse_totals(line)
