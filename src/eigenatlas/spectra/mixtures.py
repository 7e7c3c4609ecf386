"""Simulated spectra, whose answers are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.phrases import counted, listed
from eigenatlas.spectra.headings import heading_of
from eigenatlas.summaries import Summarized
from eigenatlas.validation import Seed, seed_of, whole_number

# Bands as (centre, width, height), in nanometres and absorbance. They belong to no real substance.
_BASE = ((1050, 260, 0.25), (1450, 70, 0.55), (1940, 60, 0.9), (2450, 220, 0.6))
_INGREDIENTS = {"A": ((1210, 14, 0.05), (1730, 16, 0.07)), "B": ((1580, 18, 0.04), (2100, 20, 0.055))}
_IMPURITY = ((2270, 10, 0.008),)
_RECIPES = {"rich in A": (0.8, 0.35), "rich in B": (0.35, 0.8), "lean": (0.25, 0.25)}
_NOISE = 2.5e-4


@dataclass(frozen=True, repr=False, eq=False)
class Mixtures(Summarized):
    """Simulated spectra, with what was planted in them.

    >>> simulate_mixtures().planted
    {'A': (1210.0, 1730.0), 'B': (1580.0, 2100.0)}

    Attributes:
        table: The columns ``sample`` and ``recipe``, the ingredients' true amounts, and then the bands.
        planted: For each ingredient that varies, the centres of its bands in nanometres.
        contaminated: The names of the samples that hold an impurity.
        impurity: The centre of the impurity's band.
        preprocess: The chain that removes the simulated scatter.
    """

    table: pd.DataFrame
    planted: dict[str, tuple[float, ...]]
    contaminated: list[str]
    impurity: float
    preprocess: str = "snv"

    def _summary(self) -> tuple[str, dict[str, str]]:
        facts = {
            f"bands of {name}": listed(f"{centre:g} nm" for centre in centres)
            for name, centres in self.planted.items()
        }
        facts["impurity"] = f"{self.impurity:g} nm, in {listed(self.contaminated)}"
        return counted(len(self.table), "simulated mixture"), facts


def simulate_mixtures(seed: Seed = 0, *, samples: int = 120, bands: int = 651) -> Mixtures:
    """Near-infrared spectra of two ingredients in a base, mixed to three recipes, with scatter and noise.

    Two samples also hold an impurity. After SNV, a PCA finds the ingredients' bands as the strongest, and
    those two samples by their residuals.

    >>> simulate_mixtures(samples=12, bands=50).table.shape
    (12, 54)

    Args:
        seed: Seeds the amounts, the scatter and the noise: a whole number, a NumPy Generator, or None.
        samples: How many spectra to make.
        bands: How many bands to spread evenly from 1100 to 2400 nm.

    Returns:
        `Mixtures`, whose ``table`` holds the spectra.
    """
    samples, bands = whole_number("samples", samples, 6), whole_number("bands", bands, 10)
    random = np.random.default_rng(seed_of(seed))
    nanometres = np.linspace(1100, 2400, bands).round(4)

    def spectrum(peaks: Any) -> Any:
        return sum(
            height * np.exp(-0.5 * ((nanometres - centre) / width) ** 2) for centre, width, height in peaks
        )

    recipes = np.arange(samples) % len(_RECIPES)
    amounts = (np.array(list(_RECIPES.values()))[recipes] + random.normal(0, 0.08, (samples, 2))).clip(0)
    values = amounts @ np.array([spectrum(peaks) for peaks in _INGREDIENTS.values()])
    values += spectrum(_BASE)
    contaminated = np.sort(random.choice(samples, 2, replace=False))
    values[contaminated] += spectrum(_IMPURITY)
    values += random.normal(0, _NOISE, values.shape)
    values *= random.normal(1, 0.06, (samples, 1))
    values += random.normal(0.1, 0.03, (samples, 1))

    names = [f"mix {number:0{len(str(samples))}}" for number in range(1, samples + 1)]
    information = pd.DataFrame({"sample": names, "recipe": np.array(list(_RECIPES))[recipes]})
    information[[f"amount of {name}" for name in _INGREDIENTS]] = amounts
    spectra = pd.DataFrame(values, columns=[heading_of(value, "nm") for value in nanometres], copy=False)
    table = pd.concat([information, spectra], axis="columns")
    table.attrs = {"source": "simulated mixtures", "notes": ["These spectra are simulated, not measured."]}
    planted = {name: tuple(float(peak[0]) for peak in peaks) for name, peaks in _INGREDIENTS.items()}
    return Mixtures(table, planted, [names[row] for row in contaminated], float(_IMPURITY[0][0]))
