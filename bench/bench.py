"""Measures wattsweep beside SimPy and SimGrid, and prints the tables of docs/performance.md.

The three must first give the same answers. A missed target is printed, and is no error.
"""

import argparse
import os
import platform
import re
import tempfile
from importlib.metadata import version
from pathlib import Path

from growth import growth, million
from measure import Bench, run
from peers import agreement, speed

PARTS = {"speed": speed, "growth": growth, "million": million}


def processor() -> str:
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return name[1] if name else platform.machine()


def describe(bench: Bench) -> str:
    simgrid = re.search(r"version (\S+)", run(bench.scratch / "simgrid", "--version").stdout)
    return (
        f"{processor()}, {os.cpu_count()} CPUs, load average {os.getloadavg()[0]:.1f} at the start; "
        f"{run(bench.program, 'version').stdout.strip()}; "
        f"SimPy {version('simpy')} on Python {platform.python_version()}; SimGrid {simgrid[1] if simgrid else '?'}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["agreement", *PARTS], help="stop after the agreement, or measure one part")
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory(prefix="wattsweep-bench-") as scratch:
        bench = Bench(Path(scratch))
        print(describe(bench), end="\n\n", flush=True)
        agreement(bench)
        for name, part in PARTS.items():
            if only in (None, name):
                part(bench)


if __name__ == "__main__":
    main()
