"""Measures how cost grows with jobs, hosts, racks and runs."""

import math
from collections.abc import Iterator

from measure import REFERENCE, REPEATS, Bench, Params, met, run, table, typical

LEAST_CPU_S = 0.5  # so that the program's start-up hardly counts


def microseconds_per_job(bench: Bench, model: str, params: Params) -> float:
    """Add seeds until the sweep is long enough to time, and then repeat it."""
    seeds = 1
    while (first := bench.sweep(model, params, seeds)).cpu_s < LEAST_CPU_S:
        seeds = math.ceil(seeds * 1.3 * LEAST_CPU_S / first.cpu_s)
    repeats = [first, *(bench.sweep(model, params, seeds) for _ in range(REPEATS - 1))]
    return 1e6 * typical(repeats).cpu_s / bench.work(model)


def steady_load(bench: Bench) -> Params:
    """Hold the mapreduce model at half load, so that every hour has the same work."""
    curve = bench.scratch / "steady.csv"
    curve.write_text("hour,load\n0,0.5\n24,0.5\n")
    return {"curve.shape": str(curve), "activate": "fa_rba", "hours": 1}


def more_jobs(bench: Bench) -> Iterator[list[str]]:
    cases: list[tuple[str, Params]] = [
        ("The reference policies, load 0.8", {**REFERENCE, "poisson.load": 0.8}),
        ("The reference policies, load 2", {**REFERENCE, "poisson.load": 2}),
        ("BestFit with Pivot, load 0.5", {"poisson.load": 0.5}),
        ("BestFit with Pivot, load 2", {"poisson.load": 2}),
        ("SOPVP with Pivot, load 2", {"reallocate": "sopvp", "poisson.load": 2}),
        ("`easy`, load 2", {**REFERENCE, "queue": "easy", "poisson.load": 2}),
    ]

    def row(name: str, model: str, params: Params, key: str, usual: int) -> list[str]:
        small, large = (microseconds_per_job(bench, model, {**params, key: size}) for size in (usual, 10 * usual))
        return [name, f"{small:.3g}", f"{large:.3g}", f"{10 * large / small:.1f}×", "12×", met(large <= 1.2 * small)]

    for name, params in cases:
        yield row(name, "compute", params, "poisson.jobs", 2000)
    yield row("GBA with FA-RBA, load 0.5", "mapreduce", {**steady_load(bench), "allocate": "gba"}, "hours", 1)
    yield row("GBA with FA-RBA, load 2", "mapreduce", {**steady_load(bench), "curve.scale": 4}, "hours", 1)


def more_hosts(bench: Bench) -> Iterator[list[str]]:
    def row(name: str, small: float, large: float, bounded: bool) -> list[str]:
        verdict = ["2×", met(large <= 2 * small)] if bounded else ["", ""]
        return [name, f"{small:.3g}", f"{large:.3g}", f"{large / small:.2f}×", *verdict]

    # Jobs grow with the hosts, or a large cluster would never fill.
    def cost(params: Params, hosts: int) -> float:
        return microseconds_per_job(bench, "compute", {**params, "hosts": hosts, "poisson.jobs": 20 * hosts})

    for place in ("bestfit", "tightest"):
        costs = [cost({**REFERENCE, "place": place, "poisson.load": 0.8}, hosts) for hosts in (100, 1000, 10_000)]
        yield row(f"`{place}`, load 0.8, 100 to 1,000 hosts", costs[0], costs[1], bounded=True)
        yield row(f"`{place}`, load 0.8, 1,000 to 10,000 hosts", costs[1], costs[2], bounded=True)

    for allocate in ("gba", "lba"):
        day = {**steady_load(bench), "allocate": allocate}
        small, large = (microseconds_per_job(bench, "mapreduce", {**day, "racks_per_group": n}) for n in (50, 500))
        yield row(f"`{allocate}`, load 0.5, 3,000 to 30,000 nodes", small, large, bounded=True)

    others: list[tuple[str, Params]] = [
        ("`sopvp`, load 0.5", {"reallocate": "sopvp"}),
        ("`ga`, load 0.5", {"provision": "ga"}),
        ("`easy`, load 0.95", {**REFERENCE, "queue": "easy", "poisson.load": 0.95}),
    ]
    for name, params in others:
        yield row(f"{name}, 100 to 1,000 hosts", cost(params, 100), cost(params, 1000), bounded=False)


def growth(bench: Bench) -> None:
    columns = ["Work", "µs a job or task", "At ten times"]
    table("Ten times the jobs", [*columns, "Time of a run", "Target", "Met"], more_jobs(bench))
    table("Ten times the hosts or racks", [*columns, "Time a job or task", "Target", "Met"], more_hosts(bench))


def million(bench: Bench) -> None:
    tiny = {"hosts": 4, "poisson.jobs": 2, "poisson.load": [n / 100 for n in range(1, 101)]}
    first = bench.sweep("compute", tiny, seeds=10_000, workers=2)
    # The program says how many runs there are to do as it starts the first.
    start_s = next(at for line, at in first.said_at_s.items() if "1000000 runs to do" in line)
    again = run(bench.program, "run", bench.out, "--workers", 2)
    allowed_s = max(first.cpu_s / 5, 10)
    (bench.out / "runs.parquet").unlink()  # or merge would find nothing to do
    commands = {
        "run": first,
        "merge": run(bench.program, "merge", bench.out),
        "summary": run(bench.program, "summary", bench.out),
        "plot": run(bench.program, "plot", bench.out, "--x", "poisson.load", "--y", "energy_kwh"),
    }
    rows = [["Wall time until the first run starts", f"{start_s:.2f} s", "2 s", met(start_s <= 2)]]
    for name, p in commands.items():
        rows.append(
            [
                f"Peak memory of `{name}`, which takes {p.cpu_s:.1f} CPU s",
                f"{p.peak_mb:.0f} MB",
                "1 GB",
                met(p.peak_mb < 1000),
            ]
        )
    rows.append(
        [
            "CPU time of `run` with all stored",
            f"{again.cpu_s:.1f} s",
            f"{allowed_s:.1f} s",
            met(again.cpu_s <= allowed_s),
        ]
    )
    table("A million tiny runs", ["Check", "Measured", "Target", "Met"], rows)
