"""What cannot be done a batch at a time."""

from eigenatlas.analysis.model import Model
from eigenatlas.analysis.settings import CLUSTERS, METHODS, NEIGHBOURS, Settings
from eigenatlas.options import flag
from eigenatlas.phrases import listed

# Each batch yields a matrix of variables by variables, which at this size takes 200 MB.
MOST_VARIABLES = 5_000


def model_obstacle(model: Model) -> str | None:
    """Why a model cannot score batches, as a clause, or None if it can."""
    method = type(model.estimator).__name__
    return f"a {method} model needs the rows' shapes" if method in ("GWPCA", "SpatialPCA") else None


def obstacle(settings: Settings) -> str | None:
    """Why these settings need all rows at once, as a clause, or None if they do not."""
    names = [name for step in (METHODS, NEIGHBOURS, CLUSTERS) for name in settings.chosen(step)]
    names += [
        name
        for name in ("index", "resamples", "resample_by", "group_from", "transpose")
        if name in settings.chosen()
    ]
    needy = [flag(name) for name in names if getattr(settings, name) not in (0, False)]
    if settings.missing == "impute":
        needy.append("--missing impute")
    if not needy:
        return None
    return f"{listed(needy)} {'needs' if len(needy) == 1 else 'need'} all rows at once"
