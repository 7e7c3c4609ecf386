"""Every step: when it runs, and where a saved model finds its class."""

from collections.abc import Iterator

from eigenatlas import spectra
from eigenatlas.analysis.settings import Preparation
from eigenatlas.analysis.steps import Step
from eigenatlas.analysis.steps.logarithms import Logarithms
from eigenatlas.analysis.steps.rates import Rates
from eigenatlas.data.codebook import Codebook

STORED_STEPS = [
    "eigenatlas.analysis.steps.rates:Rates",
    "eigenatlas.analysis.steps.logarithms:Logarithms",
    *(f"eigenatlas.spectra:{name}" for name in ("Bands", "SNV", "MSC", "Detrend", "SavitzkyGolay")),
]


def steps_for(preparation: Preparation, codebook: Codebook, bands: "spectra.Bands | None") -> Iterator[Step]:
    """The steps that were asked for, unfitted and in the order in which they run."""
    if codebook.per is not None:
        yield Rates(codebook.per)
    if preparation.log:
        yield Logarithms()
    if bands is not None and preparation.preprocess:
        yield from spectra.parse_chain(",".join(preparation.preprocess), bands.axis_)
