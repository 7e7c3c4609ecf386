"""Each option gives the same answer streamed as in memory, or says that it cannot stream."""

import numpy as np
import pandas as pd
import pytest

import eigenatlas as ea


@pytest.fixture
def file(table, tmp_path):
    table.loc[[3, 1_500, 2_999], "b"] = np.nan
    table["people"] = table["people"].mask(table.index == 7, 0).mask(table.index == 2_000)
    table.loc[2_500, "d"] = 0
    table["wave"] = np.arange(len(table)) // 500
    table.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "options",
    [
        {"row_weights": "people", "group": "region", "supplementary": "e,wave"},
        {"per": "people", "log": True, "components": "kaiser"},
        {"components": 3, "rotation": "varimax", "names": "Size,Shape", "orient": "PC2=c", "whiten": True},
        {"supplementary_rows": "region=north", "log": True, "supplementary": "region", "id": "name"},
        {"supplementary_rows": "wave=4,5", "components": 0.9, "ddof": 0},
        {"variables": "b,c,d,e", "scale": False, "group": "wave", "components": "elbow"},
        {"group": "name", "components": "broken-stick"},
    ],
    ids=lambda options: "+".join(options),
)
def test_same_answers(file, agree, options):
    agree(file, **options)


@pytest.mark.parametrize(
    ("options", "cell", "phrase"),
    [
        ({"missing": "raise"}, 1, "gaps in 4 of 3,000 rows"),
        ({"log": True}, -1, "c can be negative"),
        ({"row_weights": "c"}, -1, "not in 2 rows"),
        ({}, np.inf, "2 infinite values"),
        ({"supplementary_rows": "region=Suth"}, 1, "Did you mean 'South'"),
        ({"supplementary": "name"}, 1, "100 categories"),
        ({"variables": "a,bb"}, 1, "bb"),
        ({"parts": "a,region"}, 1, "holds text"),
    ],
)
def test_same_messages(file, both_refuse, options, cell, phrase):
    table = pd.read_csv(file)
    table.loc[[1_200, 2_900], "c"] = cell
    table.to_csv(file, index=False)
    assert phrase in both_refuse(file, **options)


@pytest.mark.parametrize(
    "options",
    [{"missing": "impute"}, {"index": "1"}, {"resamples": 200}, {"method": "gwpca"}, {"weights": "rook"}],
)
def test_an_option_that_cannot_stream_says_so(file, options):
    with pytest.raises(ea.InputError, match=f"cannot be streamed, because {next(iter(options))}=.* all rows"):
        ea.analyze_file(file, stream=True, **options)


@pytest.mark.parametrize("option", ["variables", "orient", "group", "components"])
def test_a_mistyped_option_is_refused_before_the_pass(file, passes, option):
    with pytest.raises(ea.InputError, match="nothing"):
        ea.analyze_file(file, stream=True, **{option: "nothing"})
    assert passes == []


@pytest.fixture
def spectra():
    random, axis = np.random.default_rng(1), np.arange(1100, 1160, 2)
    peaks = np.exp(-(((axis - np.array([[1115], [1130], [1145]])) / 6) ** 2))
    values = random.uniform(0.5, 1.5, (1_300, 3)) @ peaks + 1 + random.normal(0, 0.01, (1_300, len(axis)))
    values[1_200], values[1_100, 4] = 2.0, np.nan
    table = pd.DataFrame(values.round(6), columns=[f"{nm} nm" for nm in axis])
    table.insert(0, "sample", [f"s{number}" for number in range(len(table))])
    return table


@pytest.mark.parametrize("chain", ["snv,savgol:7:2:1", "detrend,msc"])
def test_spectra(spectra, tmp_path, agree, chain):
    file = tmp_path / "spectra.csv"
    spectra.to_csv(file, index=False)
    analysis = agree(file, preprocess=chain, range="1104:1156", components=3, id="sample")
    assert len(analysis.spectra.axis) == 27
    spectra.rename(columns=lambda name: name.replace(" nm", ".0")).to_csv(file, index=False)
    ea.apply_file(analysis, file, tmp_path / "applied.parquet", stream=True)
    expected = analysis.model.project(ea.read(file))
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "applied.parquet")[expected.columns], expected)


def test_spectra_under_two_header_rows(spectra, tmp_path, agree):
    header, *rows = spectra.to_csv(index=False).splitlines(keepends=True)
    wavenumbers = ",".join(["wavenumber", *(f"{1e7 / nm:.2f}" for nm in range(1100, 1160, 2))])
    (tmp_path / "spectra.csv").write_text("".join([header, wavenumbers + "\n", *rows]))
    assert agree(tmp_path / "spectra.csv", axis_row=2, components=3).total_rows == len(spectra)


def test_the_sample_follows_the_seed_and_spans_the_file(file):
    first, again, other = (ea.analyze_file(file, stream=True, seed=seed).table.index for seed in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)
    assert np.histogram(first, bins=3, range=(0, 3_000))[0].min() > 60
