"""What an editor lists for each function is what the function takes."""

import numpy as np
import pandas as pd
import pytest

import eigenatlas as ea
from eigenatlas.analysis.keywords import AnalyzeOptions, EigenmapOptions
from eigenatlas.analysis.registry import COMPONENTS, EIGENMAPS
from eigenatlas.jobs.files import AnalyzeFileOptions
from eigenatlas.jobs.options import GROUPS


def test_the_typed_keywords_are_the_declared_settings():
    settings = set(COMPONENTS.settings.setting_names())
    files = {name for group in GROUPS.values() for name in group.setting_names()}
    assert {*AnalyzeOptions.__optional_keys__, "variables"} == settings
    assert EigenmapOptions.__optional_keys__ == set(EIGENMAPS.settings.setting_names())
    assert {
        *AnalyzeFileOptions.__optional_keys__,
        "variables",
        "scores",
        "stream",
        "scheduler",
    } == settings | files


@pytest.mark.parametrize("seed", [None, np.random.default_rng(5)])
def test_any_seed_becomes_a_number_that_repeats_the_analysis(districts, seed):
    first = ea.analyze(districts, seed=seed, index="PC1", resamples=50)
    again = ea.analyze(districts, seed=first.settings.seed, index="PC1", resamples=50)
    pd.testing.assert_frame_equal(again.columns(), first.columns())


def test_a_message_names_the_keyword_that_the_user_can_type(survey):
    with pytest.raises(ea.InputError, match=r"^n_components=9 is more"):
        ea.PCA(9).fit(survey.iloc[:, :6])
    with pytest.raises(ea.InputError, match=r"^components=9 is more"):
        ea.analyze(survey, components=9)
