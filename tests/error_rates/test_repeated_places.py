"""A few of the trials behind the stated rates for stacked years and repeated samples."""

import pytest

from benchmarks.error_rates.claims import repeated_places as claims


@pytest.mark.parametrize(
    "simulation",
    [
        claims.of_years(120, "", claims.GAPPY, 4),
        claims.of_samples(10, 4),
        claims.of_patternless(claims.STEADY, 2),
    ],
    ids=lambda simulation: simulation.data,
)
def test_the_stated_rates_hold(simulation):
    rates = simulation.run()
    assert rates
    assert [rate for rate in rates if not rate.holds] == []
