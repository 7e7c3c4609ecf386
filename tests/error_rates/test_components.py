"""A few of the trials behind the stated rates of the number of components and of their intervals."""

import pytest

from benchmarks.error_rates.claims import components


@pytest.mark.parametrize(
    ("place", "field", "kind"),
    [
        (None, "normal", ""),
        ("20 × 20 grid", "SAR 0.9", components.SKEWED),
        ("500 cells", "exponential 0.1", ""),
        ("500 cells", "SAR 0.9", components.ROUGH),
    ],
)
def test_the_stated_rates_hold(place, field, kind):
    unrelated, planted = components.pair(place, field, kind, trials=25)
    rates = unrelated.run(0.4) + planted.run()
    assert len(rates) == 7
    assert [rate for rate in rates if not rate.holds] == []


@pytest.mark.parametrize(("place", "field"), [("archipelago", "steps"), ("500 cells", "slope")])
def test_steps_and_slopes_make_no_component(place, field):
    unrelated, _ = components.pair(place, field, trials=5)
    assert unrelated.run()[0].actual <= 0.15
