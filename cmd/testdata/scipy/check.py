"""Works out from the Parquet tables what summary and claims printed."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats

Estimate = tuple[float, float, float]


def mean(values: pd.Series) -> Estimate:
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    return values.mean(), interval.low, interval.high


def difference(own: pd.Series, baseline: pd.Series) -> Estimate:
    interval = stats.ttest_rel(own, baseline).confidence_interval()
    return own.mean() - baseline.mean(), interval.low, interval.high


def percent(own: pd.Series, baseline: pd.Series) -> Estimate:
    """Searches for the ratios at which a paired test just rejects."""

    def margin(ratio: float) -> float:
        return float(stats.ttest_rel(own, ratio * baseline).pvalue) - 0.05

    ratio = own.mean() / baseline.mean()
    low, high = optimize.brentq(margin, -100, ratio), optimize.brentq(margin, ratio, 100)
    return 100 * (ratio - 1), 100 * (low - 1), 100 * (high - 1)


def agree(printed: Any, keys: str, expected: Estimate) -> None:
    got = [printed[key] for key in keys.split()]
    np.testing.assert_allclose(got, expected, rtol=1e-7, atol=1e-7, err_msg=str(printed))


def check_summary() -> int:
    runs = pd.read_parquet("grid/runs.parquet")
    rows = pd.read_csv("grid.csv").to_dict("records")
    for row in rows:
        at_load = runs[runs.poisson_load == row["poisson_load"]]
        seeds = at_load.pivot(index="seed", columns="provision", values=row["metric"])
        own, baseline = seeds[row["provision"]], seeds["pivot"]
        assert row["n"] == len(own)
        agree(row, "mean low high", mean(own))
        itself = row["provision"] == "pivot"
        for name, estimate in (("difference", difference), ("percent", percent)):
            expected = (0, 0, 0) if itself else estimate(own, baseline)
            agree(row, f"{name} {name}_low {name}_high", expected)
    return len(rows)


def check_series() -> int:
    series = pd.read_parquet("grid/series.parquet")
    span = series[(series.poisson_load == 0.2) & series.time_s.between(600, 3600)]
    power = span.pivot(index=["seed", "time_s"], columns="provision", values="power_kw")
    means = power.groupby("seed").mean()
    peaks = (power["timeout"] - power["pivot"]).groupby("seed").max()
    claims = json.loads(Path("grid.json").read_text())
    agree(claims[0], "value low high", percent(means["timeout"], means["pivot"]))
    agree(claims[1], "value low high", mean(peaks))
    return len(claims)


def check_samples() -> int:
    runs = pd.read_parquet("sampled/runs.parquet")
    (claim,) = json.loads(Path("sampled.json").read_text())
    estimates = []
    for printed, (_, sample) in zip(claim["by_sample"], runs.groupby("sample"), strict=True):
        energy = sample.pivot(index="seed", columns="provision", values="energy_kwh")
        estimates.append(percent(energy["pivot"], energy["timeout"]))
        agree(printed, "value low high", estimates[-1])
    share = np.mean([high <= -10 for _, _, high in estimates])
    assert 0 < share < 1
    np.testing.assert_allclose(claim["share"], share)

    assert len(claim["parameters"]) == 3
    for parameter in claim["parameters"]:
        drawn = runs.groupby("sample")[parameter["keys"][0].replace(".", "_")].max()
        expected = stats.spearmanr(drawn, [value for value, _, _ in estimates])
        np.testing.assert_allclose(parameter["correlation"], expected.statistic)
        assert parameter["clear"] == (3 * expected.pvalue < 0.05)
    return len(estimates)


print(f"{check_summary()} rows, {check_series()} series claims and {check_samples()} samples agree")
