import pytest

from benchmarks.error_rates.claims import (
    categories,
    global_autocorrelation,
    intervals,
    local_autocorrelation,
    regression,
    spatial_pcas,
)

QUICK = {
    categories: {"9 regions of 500 cells, exponential 0.1": 0.15},
    intervals: {"λ₁ = 1.2 λ₂, SAR 0.9": 0.3},
    global_autocorrelation: {"500 log-normal (σ = 2.5) columns, 20 × 20 grid": 0.1},
    local_autocorrelation: {"log-normal (σ = 2.5), 100 cells": 0.4},
    regression: {"log-normal (σ = 2.5), 100 cells": 0.4, "SAR 0.7, 100 cells": 0.4},
    spatial_pcas: {"exp of SAR 0.7, 20 × 20 grid": 0.4, "two SAR 0.9 variables, 20 × 20 grid": 0.5},
}


@pytest.mark.parametrize(("family", "data"), [(family, data) for family in QUICK for data in QUICK[family]])
def test_the_stated_rates_hold(family, data):
    (simulation,) = (each for each in family.simulations() if each.data == data)
    rates = simulation.run(QUICK[family][data])
    assert rates
    assert [rate for rate in rates if not rate.holds] == []
