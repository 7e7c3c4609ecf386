import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eigenatlas as ea
from eigenatlas.spatial.eigenmaps import PCoA, gower, pcoa


def counts(n=60):
    random = np.random.default_rng(0)
    return random.poisson(np.exp(random.normal(size=(n, 2)) @ random.normal(size=(2, 9)) / 2) + 1).astype(
        float
    )


def centred(matrix):
    centring = np.eye(len(matrix)) - 1 / len(matrix)
    return -centring @ matrix @ centring / 2


def brute(distances, count=3):
    values, vectors = np.linalg.eigh(centred(distances**2))
    return values[::-1], vectors[:, ::-1][:, :count] * np.sqrt(values[::-1][:count])


@pytest.fixture(params=["dense", "iterative"])
def route(request, monkeypatch):
    if request.param == "iterative":
        monkeypatch.setattr(gower, "EVERY_EIGENVALUE_UP_TO", 10)
    return request.param


def test_guerry_matches_cmdscale(guerry, expected, same_up_to_sign):
    theirs = expected["pcoa_manhattan_of_zscores"]
    table = guerry[theirs["variables"]]
    condensed = pdist((table - table.mean()) / table.std(), "cityblock")
    for fit in (
        PCoA(3).fit(squareform(condensed)),
        PCoA(3).fit(condensed),
        PCoA(3, metric="manhattan", scale=True).fit(table),
    ):
        same_up_to_sign(fit.embedding_, theirs["points"])
        np.testing.assert_allclose(fit.eigenvalues_, theirs["eigenvalues"])


@pytest.mark.parametrize("metric", ["euclidean", "braycurtis", "canberra", "hellinger", "jaccard", "cosine"])
def test_a_table_gives_what_its_distances_give(route, same_up_to_sign, metric):
    table = counts(280)
    measured = {
        "hellinger": (np.sqrt(table / table.sum(axis=1, keepdims=True)), "euclidean"),
        "jaccard": (table > 0, metric),
    }
    distances = squareform(pdist(*measured.get(metric, (table, metric))))
    before, (values, points) = distances.copy(), brute(distances)
    negative = values[values < -1e-9 * values[0]][::-1]
    for fit in (PCoA(3, metric=metric).fit(table), PCoA(3).fit(distances)):
        same_up_to_sign(fit.embedding_, points)
        np.testing.assert_allclose(fit.explained_variance_ratio_, values[:3] / values.sum())
        np.testing.assert_allclose(
            fit.negative_eigenvalues_, negative if route == "dense" else negative[:1], rtol=1e-6, atol=1e-10
        )
    np.testing.assert_array_equal(distances, before)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("correction", ["lingoes", "cailliez"])
def test_corrections_follow_their_definitions(same_up_to_sign, correction):
    distances = squareform(pdist(counts(230), "braycurtis"))
    off_diagonal, lowest = 1 - np.eye(230), brute(distances)[0][-1]
    if correction == "lingoes":
        constant, corrected = -lowest, np.sqrt(distances**2 - 2 * lowest * off_diagonal)
    else:
        doubled = np.block(
            [[0 * distances, 2 * centred(distances**2)], [-np.eye(230), -4 * centred(distances)]]
        )
        constant = np.linalg.eigvals(doubled).real.max()
        corrected = distances + constant * off_diagonal
    fit, (values, points) = PCoA(3, correction=correction).fit(distances), brute(corrected)
    assert values[-1] > -1e-9
    assert fit.constant_ == pytest.approx(constant, rel=1e-7)
    assert fit.negative_eigenvalues_[0] == pytest.approx(lowest)
    same_up_to_sign(fit.embedding_, points, atol=1e-6)


@pytest.mark.usefixtures("route")
def test_flat_distances_have_as_many_axes_as_dimensions():
    points = np.random.default_rng(0).random((300, 2))
    fit = PCoA(5, correction="cailliez").fit(pdist(points))
    np.testing.assert_allclose(pdist(fit.embedding_), pdist(points), atol=1e-9)
    assert (fit.n_components_, fit.constant_, len(fit.negative_eigenvalues_)) == (2, 0, 0)
    assert fit.notes_ == ["Only 2 principal coordinates exist, of the 5 asked for."]


@pytest.mark.usefixtures("route")
def test_tied_axes_follow_the_labels_and_not_the_rows():
    grid = pd.DataFrame(np.mgrid[:16, :16].reshape(2, -1).T)
    distances = pd.DataFrame(squareform(pdist(grid, "cityblock")))
    shuffled = distances.sample(frac=1, random_state=0).sample(frac=1, axis="columns", random_state=1)
    first = PCoA(2, metric="manhattan").fit(grid)
    np.testing.assert_allclose(
        PCoA(2, seed=3).fit(shuffled).embedding_.sort_index(), first.embedding_, atol=1e-7
    )
    assert "PCo1 = PCo2" in first.notes_[0]


def test_a_row_with_a_gap_keeps_its_place():
    table = pd.DataFrame(counts()).rename(index="site {}".format)
    table.iloc[4, 2] = np.nan
    fit = PCoA(metric="braycurtis").fit(table)
    assert fit.embedding_.loc["site 4"].isna().all()
    pd.testing.assert_frame_equal(
        fit.embedding_.dropna(), PCoA(metric="braycurtis").fit(table.dropna()).embedding_
    )


def test_landmarks_come_close(monkeypatch):
    table = counts(900)
    exact = PCoA(2, metric="braycurtis").fit(table)
    monkeypatch.setattr(pcoa, "MOST_MEASURED_ROWS", 500)
    with pytest.raises(ea.InputError, match="landmarks=2000"):
        PCoA(2, metric="braycurtis").fit(table)
    near = PCoA(2, metric="braycurtis", landmarks=300).fit(table)
    assert (near.embedding_.corrwith(exact.embedding_).abs() > 0.99).all()
    np.testing.assert_allclose(near.eigenvalues_, exact.eigenvalues_, rtol=0.05)
    assert "approximate" in near.notes_[0]


def test_it_ends_a_pipeline_and_takes_a_function():
    piped = make_pipeline(StandardScaler(), PCoA(2, metric=lambda a, b: np.linalg.norm(a - b))).fit_transform(
        counts()
    )
    np.testing.assert_allclose(np.abs(piped), np.abs(ea.PCA(2, ddof=0).fit_transform(counts())), atol=1e-9)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, np.ones((4, 3)), "name a metric"),
        ({}, np.ones((3, 3)), "diagonal is not zero in 3 rows"),
        ({}, np.triu(np.ones((3, 3)), 1), "not symmetric"),
        ({}, [[0, np.nan], [np.nan, 0]], "2 missing or negative values"),
        ({}, np.zeros((3, 3)), "Every distance is zero"),
        ({}, [1, 2], "do not fill a triangle"),
        ({"scale": True}, [1, 2, 2], "apply to a table"),
        ({"correction": "yates"}, [1, 2, 2], "correction must be"),
        ({"metric": "crow"}, np.eye(3), "cannot be used"),
        ({"metric": "braycurtis"}, [[0, 0], [0, 0], [1, 2]], "undefined"),
        ({"metric": "braycurtis"}, [[0, -1], [1, 0], [1, 2]], "1 negative value"),
        ({"metric": "braycurtis", "scale": True}, np.eye(3), "scale=False"),
        ({"metric": "manhattan", "landmarks": 5, "correction": "lingoes"}, np.eye(9), "needs every distance"),
    ],
)
def test_bad_input(options, X, message):
    with pytest.raises(ea.InputError, match=message):
        PCoA(**options).fit(X)
