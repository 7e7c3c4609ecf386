"""What `eigenmaps` found, against dense NumPy: one function for each kind of map."""

import re

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from .expected import (
    assert_close,
    assert_close_but_for_sign,
    chosen_variables,
    double_centred,
    eigenpairs,
    prepared,
)
from .neighbours import expected_weights, linked, moran
from .tables import FIRST, GROUP, SECOND, THIRD

ON_AMOUNTS = ("braycurtis", "hellinger", "canberra", "jaccard")
# Beyond this many rows a dense solution takes too long, and Moran maps are checked by their equation instead.
DENSE_ROWS = 2600


def check_maps(case, truth, summary, rows):
    kind = case.get("--kind", "attribute" if case["--attribute"] else "moran")
    style = case.get("--style", {"moran": "smooth", "pcoa": "row"}.get(kind, "raw"))
    test_style = "row" if style == "smooth" else style
    weights = truth.places and expected_weights(case, truth.places)
    if style == "smooth":
        weights = weights.multiply(weights > 1e-12 * weights.max()).tocsr()
        weights.eliminate_zeros()
    names = (
        summary["components"]
        if summary
        else [n for n in rows if re.fullmatch(r"(MEM|NEG|ATT|WPC|PCo)\d+", n)]
    )
    assert names
    if case["--components"]:
        assert len(names) == case["--components"] + case.get("--negative", 0)
    if len(truth.table) <= DENSE_ROWS:
        inside, found = KINDS[kind](case, truth, weights, style)
        _compare(case, summary, rows, names, inside, found)
    else:
        _check_first_equation(weights, style, summary["eigenvalues"][0], rows[names].to_numpy(float))

    if summary:
        assert sorted(summary["variables"]) == sorted(chosen_variables(case, truth))
    if summary is None or rows is None:
        return
    maps = rows[names].astype(float)
    if weights is not None:
        assert_close(
            summary["moran"], [moran(maps[name].to_numpy(), weights, test_style) for name in names], "I", 1e-5
        )
    _check_screening(case, truth, summary, maps)
    if case["--response"]:
        _check_regression(case, truth, summary["regression"], rows, maps)


def _compare(case, summary, rows, names, inside, found):
    """``found`` has the eigenvalues and vectors under each prefix. A map of a tied eigenvalue is not unique."""
    for place, name in enumerate(names):
        (values, vectors), at = found[name[:3]], int(name[3:]) - 1
        if summary:
            assert summary["rows"] == len(inside)
            if not case["--landmarks"]:
                assert abs(summary["eigenvalues"][place] - values[at]) <= 1e-5 * np.abs(values).max(), name
        if rows is not None:
            column = rows[name].to_numpy(float)
            assert np.array_equal(np.flatnonzero(np.isfinite(column)), inside), name
            if case["--landmarks"]:
                leading = vectors[:, :4] / np.linalg.norm(vectors[:, :4], axis=0)
                assert at or np.linalg.norm(leading.T @ column[inside]) > 0.8 * np.linalg.norm(column[inside])
            elif np.sort(np.abs(values - values[at]))[1] > 1e-6 * np.abs(values).max():
                assert_close_but_for_sign(column[inside], vectors[:, at], name, 1e-3)


def _check_first_equation(weights, style, value, maps):
    """For neighbours in one piece and without islands, and the styles "smooth" and "raw"."""
    assert_close(maps.T @ maps, np.eye(maps.shape[1]), "the maps' products")
    both, first = (weights + weights.T) / 2, maps[:, 0]
    if style == "smooth":
        sums = both.sum(axis=1)
        first = first - np.average(first, weights=sums)
        assert_close(sums * first - both @ first, value * sums * first, "the first map's equation", 1e-3)
    else:
        assert_close(both @ first - (both @ first).mean(), value * first, "the first map's equation")


def _moran_maps(_case, truth, weights, style):
    inside, links = linked(weights, truth.places.present, "raw" if style == "raw" else "row")
    values, vectors = eigenpairs(double_centred((links + links.T).toarray() / 2))
    varies = np.abs(vectors.sum(axis=0)) < 0.9 * np.sqrt(len(inside))
    values, vectors = values[varies], vectors[:, varies]
    found = {"MEM": (values, vectors), "NEG": (values[::-1], vectors[:, ::-1])}
    if style == "smooth":
        raw = weights[inside][:, inside]
        both = (raw + raw.T).toarray() / 2
        roots, parts = np.sqrt(both.sum(axis=1)), connected_components(both > 0)[0]
        values, vectors = np.linalg.eigh(np.eye(len(roots)) - both / np.outer(roots, roots))
        vectors = vectors[:, parts : parts + 250] / roots[:, None]
        found["MEM"] = values[parts:], np.linalg.qr(vectors - vectors.mean(axis=0))[0]
    return inside, found


def _attribute_maps(case, truth, weights, style):
    x = truth.values[:, truth.variables.index(case["--attribute"])]
    inside, links = linked(weights, np.isfinite(x), style)
    z = (x[inside] - x[inside].mean()) / x[inside].std(ddof=1)
    return inside, {"ATT": eigenpairs(np.cov((links.toarray() * z).T))}


def _weights_maps(_case, truth, weights, style):
    inside, links = linked(weights, truth.places.present, style)
    spread = links.toarray().std(axis=0, ddof=1)
    return inside, {"WPC": eigenpairs(np.cov((links.toarray() / np.where(spread > 0, spread, 1)).T))}


def _coordinates(case, truth, _weights, _style):
    X, metric = prepared(case, truth, truth.values), case.get("--metric", "euclidean")
    if case["--response"] and not case["--variables"]:
        X = np.delete(X, truth.variables.index(FIRST), axis=1)
    inside = np.flatnonzero(np.isfinite(X).all(axis=1))
    X = X[inside]
    if case.get("--scale", metric not in ON_AMOUNTS):
        X = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    X = {"hellinger": lambda: np.sqrt(X / X.sum(axis=1, keepdims=True)), "jaccard": lambda: X > 0}.get(
        metric, X.copy
    )()
    distances = squareform(pdist(X, {"manhattan": "cityblock", "hellinger": "euclidean"}.get(metric, metric)))
    gower, apart = double_centred(-(distances**2) / 2), 1 - np.eye(len(X))
    extremes = np.linalg.eigvalsh(gower)[[0, -1]] if case["--correction"] else [0, 1]
    if extremes[0] < -1e-9 * extremes[1] and case["--correction"] == "lingoes":
        gower = double_centred(-(distances**2 - 2 * extremes[0] * apart) / 2)
    elif extremes[0] < -1e-9 * extremes[1]:
        blocks = np.block([[0 * gower, 2 * gower], [-np.eye(len(X)), 2 * double_centred(distances)]])
        gower = double_centred(-((distances + np.linalg.eigvals(blocks).real.max() * apart) ** 2) / 2)
    values, vectors = eigenpairs(gower)
    return inside, {"PCo": (values, vectors * np.sqrt(np.abs(values)))}


def _check_screening(case, truth, summary, maps):
    for pair in summary["screening"][:5]:
        column = truth.table[pair["variable"]].astype(float)
        assert_close(pair["r_squared"], column.corr(maps[pair["map"]]) ** 2, "the screening's R²")
        assert pair["r_squared"] >= case.get("--floor", 0.1)


def _check_regression(case, truth, regression, rows, maps):
    """Least squares of each model whose terms are columns: all but the one with lags."""
    table = truth.table
    y, terms = table[FIRST].to_numpy(float), [np.ones(len(table))]
    if case["--predictors"]:
        terms += [table[name].to_numpy(float, na_value=np.nan) for name in (SECOND, THIRD)]
        terms += [
            table[GROUP] == group for group in table[GROUP].unique()[1:] if GROUP in case["--predictors"]
        ]
    used = rows["residual_plain"].notna().to_numpy()
    assert regression["rows"] == used.sum() > 0.7 * len(table)
    assert ("slx" in regression["models"], "filtered" in regression["models"]) == (
        bool(case["--slx"]),
        bool(case["--filter"]),
    )
    for name, model in regression["models"].items():
        if name != "slx":
            X = np.column_stack([*terms, *(maps[term] for term in model["coefficients"] if term in maps)])[
                used
            ]
            residuals = y[used] - X @ np.linalg.lstsq(X.astype(float), y[used])[0]
            assert_close(rows[f"residual_{name}"][used], residuals, f"the residuals of {name}")
            assert abs(model["r_squared"] - (1 - residuals.var() / y[used].var())) < 1e-6


KINDS = {"moran": _moran_maps, "attribute": _attribute_maps, "weights": _weights_maps, "pcoa": _coordinates}
