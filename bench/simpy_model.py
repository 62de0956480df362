"""The reference work in SimPy, in its fastest style: callbacks, hosts kept sorted.

simpy_model.py FILE        replay a job list and print its totals
simpy_model.py SEEDS       run the reference sweep: five loads, SEEDS seeds, 2,000 jobs a run
simpy_model.py LOAD JOBS   print a job list
"""

import csv
import random
import sys
from bisect import bisect_left, insort
from collections import deque

import simpy
from simpy.events import ProcessGenerator

HOSTS, MILLICORES, MEMORY_MB = 100, 8000, 16384
IDLE_W, PEAK_W = 70.0, 140.0
LOADS = (0.5, 0.7, 0.8, 0.85, 0.9)

Job = tuple[float, float, int, int]  # submit_s, duration_s, millicores, memory_mb


def poisson(count: int, seed: int, load: float) -> list[Job]:
    rand, now, jobs = random.Random(seed), 0.0, []
    for _ in range(count):
        jobs.append((now, rand.uniform(500, 3500), rand.randint(250, 3750), rand.randint(1024, 7168)))
        now += rand.expovariate(0.2 * load)
    return jobs


def read(path: str) -> list[Job]:
    with open(path, newline="") as file:
        rows = csv.reader(file)
        next(rows)
        return [(float(s), float(d), round(float(c) * 1000), int(m)) for s, d, c, m in rows]


def simulate(jobs: list[Job]) -> tuple[float, float, float]:
    """Return energy in kWh, mean wait and makespan in seconds."""
    env = simpy.Environment()
    queue: deque[Job] = deque()
    free_cpu, free_mem = [MILLICORES] * HOSTS, [MEMORY_MB] * HOSTS
    by_memory = [MEMORY_MB << 8 | host for host in range(HOSTS)]  # free memory, then host number
    joules = wait = last = 0.0
    used = 0

    def change_load(delta: int) -> None:
        nonlocal joules, last, used
        now = env.now
        joules += (IDLE_W * HOSTS + (PEAK_W - IDLE_W) * used / MILLICORES) * (now - last)
        last, used = now, used + delta

    def dispatch() -> None:
        nonlocal wait
        while queue:
            submit, duration, cpu, mem = queue[0]
            for i in range(bisect_left(by_memory, mem << 8), HOSTS):
                host = by_memory[i] & 255
                if free_cpu[host] >= cpu:
                    break
            else:
                return
            insort(by_memory, by_memory.pop(i) - (mem << 8))
            queue.popleft()
            free_cpu[host] -= cpu
            free_mem[host] -= mem
            wait += env.now - submit
            change_load(cpu)
            env.timeout(duration, (host, cpu, mem)).callbacks.append(finish)

    def finish(event: simpy.Event) -> None:
        host, cpu, mem = event.value  # type: ignore[misc]  # SimPy types every value as optional
        insort(by_memory, by_memory.pop(bisect_left(by_memory, free_mem[host] << 8 | host)) + (mem << 8))
        free_cpu[host] += cpu
        free_mem[host] += mem
        change_load(-cpu)
        dispatch()

    def arrivals() -> ProcessGenerator:
        for job in jobs:
            yield env.timeout(max(0.0, job[0] - env.now))
            queue.append(job)
            if len(queue) == 1:
                dispatch()

    env.process(arrivals())
    env.run()
    return joules / 3.6e6, wait / len(jobs), env.now


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print("submit_s,duration_s,cores,memory_mb")
        for submit, duration, millicores, memory in poisson(int(sys.argv[2]), 1, float(sys.argv[1])):
            print(f"{submit:.6f},{duration:.6f},{millicores / 1000},{memory}")
    elif sys.argv[1].isdigit():
        runs = [simulate(poisson(2000, seed, load)) for load in LOADS for seed in range(int(sys.argv[1]))]
        print(f"jobs={2000 * len(runs)} energy_kwh={sum(run[0] for run in runs) / len(runs):.3f}")
    else:
        print("energy_kwh={:.6f} wait_mean_s={:.6f} makespan_s={:.6f}".format(*simulate(read(sys.argv[1]))))
