"""Both sides of every size threshold, through the commands and on tables of mixed types."""

import re

from .thresholds.constants import lower, size_constants
from .thresholds.maps import MAPS
from .thresholds.not_crossed import NOT_CROSSED
from .thresholds.out_of_reach import OUT_OF_REACH
from .thresholds.pca import PCA
from .thresholds.reading import READING
from .thresholds.shown import SHOWN
from .thresholds.space import SPACE

THRESHOLDS = [*READING, *PCA, *SPACE, *MAPS, *SHOWN, *OUT_OF_REACH]


def pytest_generate_tests(metafunc):
    if "threshold" in metafunc.fixturenames:
        chosen = [each for each in THRESHOLDS if each.quick or metafunc.config.getoption("long")]
        sides = [(each, case) for each in chosen for case in each.cases()]
        ids = [
            re.sub(r"\W+", "_", f"{each.name[:30]} {case.command} {case[each.size]}") for each, case in sides
        ]
        metafunc.parametrize(("threshold", "case"), sides, ids=ids)


def test_each_side_gives_the_right_result_or_its_message(trial, monkeypatch, threshold, case):
    for label, value in (threshold.lowered or {}).items():
        lower(monkeypatch, label, value)
    assert trial(case).status == (2 if case.conflict else 0)


def test_every_size_constant_is_crossed_or_explained():
    words = " ".join([*(each.name for each in THRESHOLDS), *NOT_CROSSED.values()])
    listed, found = set(re.findall(r"[A-Z_0-9]+=\d+", words)), size_constants()
    unlisted = {label: module for label, module in found.items() if label not in listed}
    assert not unlisted, "Cross each of these in thresholds/, or say in not_crossed.py why no command can."
    assert not listed - set(found), "The source no longer has these. Take them out of the lists."
