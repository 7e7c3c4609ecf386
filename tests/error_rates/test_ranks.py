"""A few of the trials behind the stated rates of rank intervals with margins of error."""

import pytest

from benchmarks.error_rates.claims import ranks


@pytest.mark.parametrize(("size", "kind"), [(1, ""), (0.3, ranks.SKEWED), (0.3, ranks.ALL)])
def test_the_stated_rates_hold(size, kind):
    rates = ranks.simulation(size, kind, trials=5).run()
    assert len(rates) == 5
    assert [rate for rate in rates if not rate.holds] == []
