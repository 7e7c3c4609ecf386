"""The columns that an earlier run added to a table."""

import re

import pandas as pd

_SCORE = re.compile(r"PC(\d+)(_\d+)?")
_OTHERS = re.compile(r"(geary_(local|p_value)|match_(matches|p_value)|local_variance)(_\d+)?")
_GROUPS = re.compile(r"(type|region)(_\d+)?")
_OF_A_SCORE = re.compile(
    r"(.+)_(rank|rank_low|rank_high|percentile|quantile|top_chance|change|local_moran|p_value|lag)(_\d+)?"
)


def find_results(sample: pd.DataFrame, numeric: list[str]) -> list[str]:
    """Scores, T² and Q, and what was found from them."""
    names, numbers = list(sample.columns), set(numeric)
    numbered = {name: int(match[1]) for name in numeric if (match := _SCORE.fullmatch(name))}
    # Lipids and cell lines have such names too, but do not count up from 1.
    known = set(numbered.values())
    found = [
        name for name, number in numbered.items() if len(known) > 1 and known >= set(range(1, number + 1))
    ]
    for place, name in enumerate(names):
        if name.startswith("T2") and [re.sub(r"_\d+$", "", each) for each in names[place : place + 3]] == [
            "T2",
            "Q",
            "odd",
        ]:
            found += names[place : place + 2]
            # The table's own columns of these names stand before the scores.
            found += [each for each in names[place:] if each in numbers and _GROUPS.fullmatch(each)]
            # Scores under the user's own names stand before T2, and are centred.
            for score in reversed(names[:place]):
                if score not in numbers or not (score in numbered or _is_centred(sample[score])):
                    break
                found.append(score)
    if not found:
        return []
    found += ["index"] * (numbers >= {"index", "index_percentile"})
    stems = {re.sub(r"_\d+$", "", name) for name in found}
    derived = (name for name in numeric if (of := _OF_A_SCORE.fullmatch(name)) and of[1] in stems)
    return [*found, *derived, *filter(_OTHERS.fullmatch, numeric)]


def _is_centred(column: pd.Series) -> bool:
    return bool(abs(column.mean()) < 1e-6 * column.std())
