"""A size at which the source takes another path, and the runs on either side of it. The lists are beside this file.

A constant is written ``NAME=value``, without its module, so that moving it changes nothing here and changing its
value does. A threshold that is a bare number in the source is described in words.
"""

from dataclasses import dataclass

from ..case import Case
from ..tables import GROUP, LABEL

MIB = 2**20


@dataclass(frozen=True)
class Threshold:
    """Runs that differ only in ``size``, a trait or an option. The side ``refused`` ends in a message.

    ``lowered`` has the constants whose real size is out of reach, with the values that stand in for them.
    """

    name: str
    command: str
    size: str
    sides: tuple
    settings: dict
    quick: bool = False
    refused: int | None = None
    lowered: dict | None = None

    def cases(self):
        usual = {"format": "parquet", "--scores": "out.parquet", "--json": True}
        usual |= {"--output": "out.html"} if self.command == "report" else {}
        for side in self.sides:
            yield Case(
                self.command, 1, usual | self.settings | {self.size: side}, conflict=side == self.refused
            )


def past(*limits):
    """Each limit and the next size."""
    return tuple(size for limit in limits for size in (limit, limit + 1))


def rows(name, command, sides, settings=None, **more):
    return Threshold(name, command, "rows", sides, {"variables": 6} | (settings or {}), **more)


def variables(name, command, sides, settings=None, **more):
    return Threshold(name, command, "variables", sides, settings or {}, **more)


POINTS = {"shapes": "points", "placing": "inside"}
POLYGONS = {"shapes": "polygons", "placing": "inside"}
FEW_DRAWS = {"--permutations": 99, "--mapped": 1, "--components": 2}
NO_MAPS = {"--mapped": 0, "--components": 2}
CSV = {"format": "csv", "--scores": "out.csv"}
STREAM = {"--stream": True}
GAPS = {"gaps": True, "--group": GROUP, "--id": LABEL}
THREE = {"--components": 3, "--resamples": 0}
SPECTRA = {"spectra": "named"}
MULTISPATI = POLYGONS | NO_MAPS | {"--method": "multispati"}
GWPCA = POINTS | NO_MAPS | {"--method": "gwpca"}
SPATIALPCA = POINTS | NO_MAPS | {"--method": "spatialpca"}
MANHATTAN = {"--kind": "pcoa", "--metric": "manhattan"}
PAGE = {"--output": "out.html"}
