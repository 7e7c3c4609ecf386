import numpy as np
import pytest

import eigenatlas as ea
from benchmarks.error_rates import command, data
from benchmarks.error_rates.simulation import Claim, Simulation


def test_a_false_claim_is_told_from_a_true_one():
    claims = [Claim("true", 0.1), Claim("false", 0.05), Claim("enough", 0.1, True), Claim("few", 0.2, True)]
    rates = Simulation("uniform", lambda random: dict.fromkeys(claims, random.random() < 0.1), 2000).run()
    assert [rate.holds for rate in rates] == [True, False, True, False]
    assert (rates[0].actual, rates[0].trials) == (pytest.approx(0.1, abs=0.02), 2000)


def test_fields_are_smooth_and_planted_factors_have_their_loadings():
    on, random = data.map_of("20 × 20 grid"), np.random.default_rng(0)
    smooth = [ea.moran(on.field(name, random, 20), on.weights).statistic.mean() for name in data.FIELDS]
    assert abs(smooth[0]) < 0.02 < 0.1 < min(smooth[1:])
    correlations = np.corrcoef(data.with_factors(random.standard_normal((20_000, 12))).T)
    assert correlations[[0, 6, 0], [1, 7, 9]] == pytest.approx([0.64, 0.49, 0], abs=0.02)


def test_the_command_prints_stated_beside_actual(capsys):
    command.main(
        ["--match", "global_autocorrelation: 500 normal columns, 20", "--scale", "0.01", "--processes", "1"]
    )
    printed = capsys.readouterr().out
    assert printed.count("###") == 1
    assert "| Moran's I: p ≤ 0.05 | 500 normal columns, 20 × 20 grid | ≤ 5% |" in printed
