"""A method from one file: a PCA of the first rows only."""

from dataclasses import dataclass

from eigenatlas import PCA
from eigenatlas.analysis.methods.components import ComponentFit, ComponentMethod
from eigenatlas.analysis.settings import METHODS, Settings
from eigenatlas.options import at_least, option


class HeadPCA(PCA):
    """Its own class, so that a saved model has to find it through the method."""


@dataclass(frozen=True, kw_only=True)
class HeadSettings(Settings):
    first_rows: int = option(10, METHODS, "How many rows to fit.", "N", parse=int, check=at_least(3))


class HeadMethod(ComponentMethod):
    name = "head"
    title = "Head PCA"
    summary = "a PCA of the first rows."
    stores = f"{__name__}:HeadPCA"
    settings = HeadSettings

    def fit(self, inputs):
        pca = self.ordinary_pca(inputs)
        return ComponentFit(
            HeadPCA(pca.n_components_).fit(inputs.values.head(inputs.settings.first_rows)), pca
        )

    def json(self, analysis):
        return {"first_rows": analysis.settings.first_rows}

    def sentences(self, analysis):
        yield f"Only the first {analysis.settings.first_rows} rows were fitted."
