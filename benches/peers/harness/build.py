"""Builds the servers, and says where they are."""

import os
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

from .runs import Server

ROOT = Path(__file__).resolve().parents[3]
RUST_PEERS = ROOT / "benches/peers/rust"
COLYSEUS = ROOT / "benches/peers/colyseus"

TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
PEERS_TARGET = TARGET / "peers"
PEER_BINARIES = PEERS_TARGET / "release/examples"
MARCHLAND = Path(os.environ.get("CLUSTER_BIN") or TARGET / "release/marchland").resolve()

OLDEST_NODE = 22
OWN_NODE_VERSION = "24.16.0"
OWN_NODE = PEERS_TARGET / "node"
NODE_ENVIRONMENT = {"NODE_ENV": "production", "PATH": f"{OWN_NODE}/bin:{os.environ['PATH']}"}


def build(servers: Collection[Server]) -> None:
    if Server.MARCHLAND in servers and not os.environ.get("CLUSTER_BIN"):
        cargo_build(ROOT, TARGET)
    if Server.FLOOR in servers or Server.COLYSEUS in servers:
        cargo_build(RUST_PEERS, PEERS_TARGET, "--example=floor", "--example=load")
    if Server.REPLICON in servers:
        cargo_build(RUST_PEERS, PEERS_TARGET, "--example=replicon", "--features=replicon")
    if Server.COLYSEUS in servers:
        install_node()
        execute(["npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts"], COLYSEUS, NODE_ENVIRONMENT)


def cargo_build(workspace: Path, target: Path, *options: str) -> None:
    command = ["cargo", "build", "--release", "--locked", *options]
    execute(command, workspace, {"CARGO_TARGET_DIR": str(target)})


def install_node() -> None:
    if node_major_version() >= OLDEST_NODE:
        return
    if not shutil.which("micromamba"):
        sys.exit(f"Colyseus needs Node.js {OLDEST_NODE} or newer on PATH, or micromamba to install it.")
    options = ["--quiet", "--yes", "--prefix", str(OWN_NODE), "--channel", "conda-forge"]
    execute(["micromamba", "create", *options, f"nodejs={OWN_NODE_VERSION}"], ROOT, {})


def node_major_version() -> int:
    """0 if there is none."""
    node = shutil.which("node", path=NODE_ENVIRONMENT["PATH"])
    if node is None:
        return 0
    version = subprocess.check_output([node, "--version"], text=True)
    return int(version.removeprefix("v").split(".")[0])


def execute(command: list[str], folder: Path, environment: dict[str, str]) -> None:
    """Standard output is kept for the report."""
    if subprocess.run(command, cwd=folder, env=os.environ | environment, stdout=sys.stderr).returncode != 0:
        sys.exit(f"`{' '.join(command)}` failed in {folder}")
