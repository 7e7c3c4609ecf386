import pickle

import numpy as np
import pandas as pd
import pytest
from chemotools.baseline import PolynomialCorrection
from chemotools.derivative import SavitzkyGolay as TheirSavitzkyGolay
from chemotools.scatter import MultiplicativeScatterCorrection, StandardNormalVariate
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import signal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import eigenatlas as ea
from eigenatlas.spectra import MSC, SNV, Bands, Detrend, SavitzkyGolay, arrange, parse_chain

NM = np.arange(1100, 1300, 2)
STEPS = [SNV(), MSC(), Detrend(), SavitzkyGolay(9, 2, 1)]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (SNV(), StandardNormalVariate()),
        (MSC(), MultiplicativeScatterCorrection()),
        (Detrend(), PolynomialCorrection(order=2)),
        (SavitzkyGolay(15, 2, 1), TheirSavitzkyGolay(window_length=15, polyorder=2, deriv=1, mode="interp")),
    ],
)
def test_agrees_with_chemotools_on_new_spectra(scans, ours, theirs):
    old, new = np.split(scans.iloc[:, 2:].to_numpy(), [300])
    assert_allclose(ours.fit(old).transform(new), theirs.fit(old).transform(new), atol=1e-10)


@given(
    st.integers(1, 15),
    st.integers(0, 4),
    st.integers(0, 4),
    st.integers(0, 70),
    st.sampled_from([1, 2, -0.5]),
)
def test_savitzky_golay_is_scipys(half, order, derivative, extra, step):
    window = 2 * half + 1
    order = min(order, window - 1)
    derivative = min(derivative, order)
    X = np.random.default_rng(0).normal(size=(3, window + extra))
    ours = SavitzkyGolay(window, order, derivative, axis=500 + step * np.arange(X.shape[1])).fit_transform(X)
    assert_allclose(ours, signal.savgol_filter(X, window, order, derivative, delta=step), atol=1e-8)


def test_other_options(curves):
    X = curves(NM).to_numpy()
    assert_allclose(Detrend(1).fit_transform(X), signal.detrend(X), atol=1e-12)
    assert_allclose(SNV(ddof=1).fit_transform(X + 1e6).std(axis=1, ddof=1), 1)
    assert_allclose(MSC(X[0]).fit_transform([3 * X[0] + 2]), X[:1])


def test_honeys_rounded_axis_is_even(honey):
    X = Bands().fit_transform(arrange(honey, axis_row=2))
    step = SavitzkyGolay(15, 2, 1).fit(X)
    assert_allclose(step.transform(X), signal.savgol_filter(X, 15, 2, 1, delta=15.43), rtol=1e-3, atol=1e-12)
    assert "resampled" not in " ".join(step.notes_)


@pytest.mark.parametrize(
    "x", [1e7 / np.linspace(680, 7610, 450), 1e7 / np.linspace(10_500, 6_000, 228)], ids=["falling", "rising"]
)
def test_uneven_axes_are_resampled(x):
    scale = np.ptp(x) / 6
    X = pd.DataFrame([np.sin(x / scale), (x / scale) ** 2], columns=x)
    step = SavitzkyGolay(9, 2, 1).fit(X)
    true = np.array([np.cos(x / scale), 2 * x / scale])
    assert_allclose(step.transform(X) * scale, true, atol=0.01)
    assert "resampled" in step.notes_[-1]
    assert np.abs(signal.savgol_filter(X, 9, 2, 1, delta=np.diff(x).mean()) * scale - true).max() > 0.1
    assert_allclose(Detrend().fit_transform(X).iloc[1], 0, atol=1e-9)


def test_a_derivative_does_not_depend_on_the_axis_direction(curves):
    for x in (NM, 1e7 / NM):
        X = curves(x)
        forward, backward = (SavitzkyGolay(9, 2, 1).fit_transform(each) for each in (X, X.iloc[:, ::-1]))
        assert_allclose(backward[forward.columns], forward, atol=1e-12)


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (np.r_[1100:1200:2, 1260:1360:2], {}),
        (np.r_[1100:1200:2, 1202:1302:2], {}),
        (np.r_[1100:1200:2, 1191:1391:4], {}),
        (NM, {"breaks": [1198]}),
    ],
    ids=["gap", "one missing band", "overlap", "named splice"],
)
def test_no_window_reaches_across_a_gap(curves, x, options):
    X = curves(x) + 5 * (np.arange(100) >= 50)
    halves = [signal.savgol_filter(half, 11, 2) for half in np.split(X.to_numpy(), 2, axis=1)]
    assert_allclose(SavitzkyGolay(11, **options).fit_transform(X), np.hstack(halves))


@pytest.mark.parametrize("cut", ["!1400:1500", "!1400:1400"])
def test_no_window_reaches_across_a_cut(scans, cut):
    bands = Bands("1100:2300", "nm", cut).fit(scans)
    X = bands.transform(scans)
    parts = [signal.savgol_filter(part, 15, 2, 1, delta=2) for part in np.split(X.to_numpy(), [150], axis=1)]
    for step in (*parse_chain("savgol:15:2:1", bands.axis_), SavitzkyGolay(15, 2, 1)):
        assert_allclose(step.fit_transform(X), np.hstack(parts), atol=1e-12)


@pytest.mark.parametrize("step", STEPS, ids=repr)
class TestEveryStep:
    def test_labels_travel_and_inputs_stay(self, curves, step):
        X = curves([f"{value} nm" for value in NM]).set_axis([f"s{n // 2}" for n in range(30)])
        before = X.copy()
        fitted = clone(step).fit(X)
        result = fitted.transform(X)
        assert result.index.equals(X.index)
        assert result.columns.equals(X.columns)
        assert_frame_equal(fitted.transform(X.iloc[:, ::-1].assign(name="a")), result)
        assert_allclose(fitted.transform(np.ascontiguousarray(X)), result, atol=1e-12)
        assert_frame_equal(pickle.loads(pickle.dumps(fitted)).transform(X), result)
        assert_frame_equal(X, before)

    def test_stored_attributes_are_the_whole_state(self, curves, step):
        X = curves(NM)
        fitted, copy = clone(step).fit(X), clone(step)
        for name in step.stored_attributes:
            setattr(copy, name, getattr(fitted, name))
        assert_frame_equal(copy.transform(X), fitted.transform(X))

    def test_gaps_stay_where_they_are(self, curves, step):
        X = curves(NM).to_numpy()
        holed = X.copy()
        holed[1, 40] = holed[2, :50] = holed[3] = np.nan
        fitted = clone(step).fit(holed)
        result, clean = fitted.transform(holed), fitted.transform(X)
        holed[2] = np.nan
        assert_array_equal(np.isnan(result), np.isnan(holed))
        assert_allclose(result[4:], clean[4:])
        assert np.nanmax(np.abs(result[1] - clean[1])) < 1e-3

    def test_bad_input(self, curves, step):
        X = curves(NM).to_numpy(copy=True)
        with pytest.raises(NotFittedError):
            clone(step).transform(X)
        fitted = clone(step).fit(X)
        with pytest.raises(ea.InputError, match="99"):
            fitted.transform(X[:, 1:])
        X[2, 3] = np.inf
        with pytest.raises(ea.InputError, match="1 infinite value"):
            fitted.transform(X)

    def test_information_beside_the_bands_is_refused(self, curves, step):
        with pytest.raises(ea.InputError, match=r"'fat'.*Bands"):
            clone(step).fit(curves(NM).assign(fat=3.0))

    def test_threads_and_blocks_change_nothing(self, curves, step):
        X = curves(NM, rows=25_000).to_numpy().astype(np.float32, order="C")
        result = clone(step).fit_transform(X)
        with threadpool_limits(1):
            assert_array_equal(clone(step).fit_transform(X), result)
        assert_allclose(clone(step).fit_transform(np.asfortranarray(X, float)), result, atol=1e-10)


@pytest.mark.parametrize("step", [SNV, MSC])
def test_a_flat_spectrum_becomes_gaps_with_a_note(curves, step):
    X = curves(NM)
    X.iloc[0], X.iloc[1] = 0.0, 14.62
    fitted = step().fit(X)
    assert fitted.transform(X).isna().all(axis=1).tolist() == [True, True] + [False] * 28
    assert "2 spectra have the same value" in fitted.notes_[-1]


def test_two_bands_far_from_the_rest_keep_their_positions(curves):
    X = curves(np.r_[100, 102, NM])
    assert_array_equal(Detrend().fit(X).positions_, X.columns)


def test_shuffled_bands_are_not_smoothed(curves):
    with pytest.raises(ea.InputError, match="Sort the columns"):
        SavitzkyGolay().fit(curves(sorted(map(str, range(900, 1100, 2)))))


def test_a_pipeline_from_the_whole_table(scans):
    pipeline = make_pipeline(
        Bands("1100:2300", "nm"), *parse_chain("snv,savgol:15:2:1"), ea.PCA(2, scale=False)
    )
    scores = clone(pipeline).fit_transform(scans)
    X = signal.savgol_filter(StandardNormalVariate().fit_transform(scans.iloc[:, 2:].to_numpy()), 15, 2, 1, 2)
    assert_allclose(scores, ea.PCA(2, scale=False).fit_transform(X), atol=1e-10)


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ("svn", "Did you mean 'snv'"),
        ("savgol:15,2", "after colons"),
        ("snv:3", "must be snv"),
        ("savgol:a", "whole numbers"),
        ("savgol:14", "odd"),
        ("savgol:5:5", "more than 5"),
        ("savgol:5:1:2", "Derivative 2"),
        ("savgol:101", "has only 100"),
        ("detrend:200", "at least 202 bands"),
    ],
)
def test_bad_chains(curves, chain, message):
    with pytest.raises(ea.InputError, match=message):
        parse_chain(chain)[0].fit(curves(NM))


@pytest.mark.parametrize("step", [*STEPS, MSC(np.sqrt(NM))], ids=repr)
def test_summaries_of_batches_fit_as_all_the_rows_do(curves, step):
    X = curves(NM)
    X.iloc[[2, 25]] = 1.0
    X.iloc[4, 7], X.iloc[12, :40] = np.nan, np.nan
    first, empty, gappy, last = (
        pickle.loads(pickle.dumps(clone(step).summarize(X.iloc[rows])))
        for rows in (slice(12), slice(0), slice(12, 13), slice(13, None))
    )
    merged, whole = clone(step).fit_summary(first + empty + gappy + last, X.columns), clone(step).fit(X)
    assert merged.notes_ == whole.notes_
    assert ("2 spectra have the same value" in merged.notes_[-1]) == isinstance(step, SNV | MSC)
    for name in step.stored_attributes:
        assert_allclose(getattr(merged, name), getattr(whole, name), rtol=1e-14)
    assert_frame_equal(merged.transform(X), whole.transform(X))
    with pytest.raises(ea.InputError, match="0 rows"):
        clone(step).fit_summary(empty, X.columns)
