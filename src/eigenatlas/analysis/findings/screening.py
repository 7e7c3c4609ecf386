"""Which columns resemble the eigenvector maps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eigenatlas.analysis.findings import Finding
from eigenatlas.analysis.map_settings import SCREENING, MapSettings
from eigenatlas.numbers import percent, three_decimals
from eigenatlas.options import number_or_text, option
from eigenatlas.phrases import counted, listed, set_off
from eigenatlas.spatial import eigenmaps

if TYPE_CHECKING:
    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.analysis.map_result import EigenmapAnalysis

MOST_PAIRS = 3
NOISE_WORTH_TELLING = 0.05


@dataclass(frozen=True, kw_only=True)
class ScreeningSettings(MapSettings):
    floor: float = option(
        0.1, SCREENING, "The least R² of a column on a map that is listed.", "SHARE", parse=number_or_text
    )


class ScreeningFinding(Finding["EigenmapAnalysis", "eigenmaps.Screening"]):
    name = "screening"
    settings = ScreeningSettings

    def check(self, settings: ScreeningSettings, /) -> None:
        from eigenatlas.spatial.eigenmaps.screening import check_floor

        check_floor(settings.floor)

    def applies(self, inputs: Inputs[Any], /) -> bool:
        return bool(inputs.codebook.variables)

    def compute(self, analysis: EigenmapAnalysis, /) -> eigenmaps.Screening:
        assert isinstance(analysis.settings, ScreeningSettings)
        mean = analysis.inputs.places.mean
        screening = eigenmaps.screen(
            mean(analysis.inputs.values), mean(analysis.maps), analysis.settings.floor
        )
        analysis.notes.extend(screening.notes)
        return screening

    def json(self, _analysis: EigenmapAnalysis, screening: eigenmaps.Screening, /) -> dict[str, Any]:
        return {"screening": screening.table.to_dict("records"), "r_squared_together": screening.together}

    def sentences(self, analysis: EigenmapAnalysis, screening: eigenmaps.Screening, /) -> Iterator[str]:
        noun = analysis.method.noun
        best, together = screening.table.drop_duplicates("variable"), screening.together.dropna()
        if together.empty:
            return
        if best.empty:
            yield f"No column resembles a {noun}: none reaches an R² of {screening.floor:g} on one."
        else:
            best_few = best.head(MOST_PAIRS)
            names = set_off(map(analysis.roles.label, best_few["variable"]))
            closest = listed(
                f"{name} on {pair.map} (R² {three_decimals(pair.r_squared)})"
                for name, pair in zip(names, best_few.itertuples(), strict=True)
            )
            yield (
                f"Of {counted(len(together), 'column')}, {len(best):,} {'reaches' if len(best) == 1 else 'reach'} an "
                f"R² of {screening.floor:g} on some {noun}. "
                f"The closest {'is' if len(best) == 1 else 'are'} {closest}."
            )
        if (maps := screening.r_squared.shape[1]) > 1:
            most = ", the most of any column" if len(together) > 1 else ""
            # An ordination is made from the columns, so noise is no yardstick for it.
            noise = 0 if analysis.method.is_ordination else maps / (analysis.fitted.estimator.n_samples_ - 1)
            chance = (
                f" They would explain about {noise:.0%} of pure noise."
                if noise >= NOISE_WORTH_TELLING
                else ""
            )
            [name] = set_off([analysis.roles.label(together.idxmax())])
            yield f"Together the {noun}s explain {percent(together.max())} of {name}{most}.{chance}"
