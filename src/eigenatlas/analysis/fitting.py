"""From the settings to a PCA, with a note for each choice made on the user's behalf."""

from collections.abc import Mapping, Sequence
from itertools import count
from numbers import Integral
from typing import Any

from eigenatlas.analysis.model import require_names_apart
from eigenatlas.analysis.notes import Caution
from eigenatlas.analysis.settings import Settings
from eigenatlas.data.names import find_columns, split_names
from eigenatlas.errors import InputError
from eigenatlas.pca import PCA

FEWEST_SHOWN = 2
FEW_EFFECTIVE_ROWS = 10
# Over the whole map, the components of a GWPCA are those of the ordinary PCA.
SHARING_LOADINGS = ("pca", "gwpca")


def unfitted_pca(settings: Settings, variables: Sequence[str]) -> PCA:
    """The estimator for settings whose ``scale`` and ``components`` have been decided."""
    naming = naming_options(settings, variables)
    is_count = isinstance(settings.components, Integral)
    return PCA(
        settings.components,
        scale=bool(settings.scale),
        ddof=settings.ddof,
        min_components=1 if is_count else max(FEWEST_SHOWN, len(naming["names"] or ())),
        whiten=settings.whiten,
        rotation=settings.rotation,
        missing="impute" if settings.missing == "impute" else "drop",
        seed=settings.seed,
        # The other methods have loadings of their own, which the user's names are for.
        **(naming if settings.method in SHARING_LOADINGS else {}),
    )


def naming_options(settings: Settings, variables: Sequence[str]) -> dict[str, Any]:
    """The arguments ``names`` and ``orient``, as every estimator takes them."""
    names = list(split_names(settings.names))
    require_names_apart(names)
    return {"names": names or None, "orient": _orientation(settings.orient, variables, names)}


def _orientation(
    requests: Sequence[str] | Mapping[str, str], variables: Sequence[str], names: list[str]
) -> Any:
    """``["income", "PC2=age"]`` as a mapping. Variables without a component go to the first ones not named."""
    wanted = dict(requests) if isinstance(requests, Mapping) else {}
    bare = []
    for request in () if isinstance(requests, Mapping) else split_names(requests, variables):
        component, equals, variable = (part.strip() for part in request.partition("="))
        if not equals or request in variables:
            bare.append(request)
        elif wanted.setdefault(component, variable) != variable:
            raise InputError(f"--orient names {component} twice. Give each component one variable.")
    free = (f"PC{k + 1}" for k in count() if not {f"PC{k + 1}", *names[k : k + 1]} & wanted.keys())
    wanted |= dict(zip(free, bare, strict=False))
    return dict(zip(wanted, find_columns(wanted.values(), variables, "the variables"), strict=True)) or None


def find_component(estimator: Any, text: str) -> int:
    """The position of a component typed as its name, or as its number counting from 1."""
    text = str(text)
    return estimator.component_position(f"PC{text}" if text.isdigit() else text)


def plane_of(estimator: Any, requests: Sequence[str]) -> tuple[int, ...]:
    """The positions of the components on the axes of biplots: two, or one if there are no more."""
    if not requests:
        return tuple(range(min(2, len(estimator.component_names_))))
    plane = tuple(
        find_component(estimator, name) for name in split_names(requests, estimator.component_names_)
    )
    if len(plane) != 2 or plane[0] == plane[1]:
        raise InputError("--plane takes two different components, as in --plane 1,3.")
    return plane


def choice_notes(pca: PCA, asked: Settings) -> list[str]:
    """How the scaling and the number of components were chosen, where the user did not choose."""
    notes = []
    if asked.scale is None:
        notes.append(
            "Scaled every variable to unit variance, so that units do not matter. --no-scale only centres them."
            if pca.scale
            else "Centred the bands without scaling them, as is usual for spectra. --scale scales them."
        )
    if asked.row_weights is not None:
        worth = f"Weighted, the {pca.n_samples_:,} rows count as {pca.effective_samples_:,.1f} equal ones."
        few = pca.effective_samples_ < min(FEW_EFFECTIVE_ROWS, pca.n_samples_ / 2)
        notes.append(Caution(f"{worth} A few heavy rows decide the components.") if few else worth)
    if asked.components is None:
        rule = "parallel analysis" if pca.n_components == "parallel" else f"a share of {pca.n_components:.0%}"
        notes.append(
            f"Chose the number of components by {rule}. --components takes a count, a share or a rule."
        )
    return notes
