"""A tall table may be held as separate columns or stay sparse. Its figures equal those of a plain array."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import eigenatlas as ea
from eigenatlas.pca.tables import TALL

BANDS = [f"{nm} nm" for nm in range(1100, 1124, 2)]


def with_text_between(table):
    table = table.copy()
    table.insert(3, "name", "a")
    return table


KINDS = {
    "one whole-number column": lambda table: table.astype({BANDS[1]: int}),
    "small unsigned numbers": lambda table: table.astype(np.uint8),
    "nullable columns": lambda table: table.convert_dtypes(),
    "text between the variables": with_text_between,
    "sparse columns": lambda table: table.astype(pd.SparseDtype(float, 0)),
    "a sparse matrix": lambda table: sparse.csr_array(table.to_numpy()),
    "an Arrow table": lambda table: pa.Table.from_pandas(table),
}
FIGURES = {
    "parallel_coordinates": ea.plot.parallel_coordinates,
    "biplot": ea.plot.biplot,
    "residual_spectrum": lambda pca, X: ea.plot.residual_spectrum(pca, X, TALL - 5),
    "spectra": lambda _, X: ea.plot.spectra(X, ea.spectra.find_axis(BANDS), center=True),
    "importance_spectrum": lambda pca, X: ea.plot.importance_spectrum(ea.spectra.band_importance(pca), X),
}


def vertices(ax):
    pieces = [line.get_xydata() for line in ax.lines]
    for each in ax.collections:
        pieces += [np.asarray(each.get_offsets()), *(path.vertices for path in each.get_paths())]
    return np.vstack(pieces)


@pytest.fixture(scope="module")
def fit():
    random = np.random.default_rng(0)
    counts = random.poisson(random.gamma(2, 10, (TALL, 2)) @ random.uniform(size=(2, len(BANDS))))
    table = pd.DataFrame(counts.clip(0, 255).astype(float), columns=BANDS)
    return ea.PCA(2).fit(table), table


@pytest.mark.parametrize("figure", FIGURES)
def test_figures_do_not_depend_on_how_a_table_is_held(fit, figure):
    pca, table = fit
    expected = vertices(FIGURES[figure](pca, table.to_numpy()))
    for kind, convert in KINDS.items():
        drawn = vertices(FIGURES[figure](pca, convert(table)))
        np.testing.assert_allclose(drawn, expected, atol=1e-8, err_msg=kind)
