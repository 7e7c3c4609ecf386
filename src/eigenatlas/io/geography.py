"""Shapes from a table's own columns, and the coordinate reference system (CRS) of any shapes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.data.names import distinct
from eigenatlas.data.shapes import shapes_of
from eigenatlas.errors import InputError
from eigenatlas.labels import require_columns
from eigenatlas.phrases import counted, listed

_LONGITUDE = re.compile(r"(?<![a-z])(longitud[eo]?|longitudine|längengrad|(intpt)?long?|lng)(?![a-z])")
_LATITUDE = re.compile(r"(?<![a-z])(latitud[eo]?|latitudine|breitengrad|(intpt)?lat)(?![a-z])")
_WKT = re.compile(
    r"(SRID=\d+;)?((MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)\s*(Z|M|ZM)?\s*(\(|EMPTY)", re.I
)
_NAME_THEM = "Name the coordinates with --xy X,Y and --crs."


def with_shapes(frame: pd.DataFrame, shapes: Any) -> Any:
    """The table with this array of shapes in place of any that it had."""
    import geopandas

    old = shapes_of(frame)
    table = pd.DataFrame(frame if old is None else frame.drop(columns=old.name))
    [name] = distinct(["geometry"], taken=map(str, table.columns))
    column = geopandas.GeoSeries(shapes, index=table.index, name=name)
    located = geopandas.GeoDataFrame(pd.concat([table, column], axis=1), geometry=name, copy=False)
    located.attrs = dict(frame.attrs)
    return located


def locate(frame: pd.DataFrame, xy: str | Sequence[str] | None, crs: Any) -> pd.DataFrame:
    """A table from `read`, with the shapes that its columns describe and with its CRS checked."""
    given = None if crs is None else _parsed_crs(crs)
    if xy is not None:
        frame = _points(frame, _named_pair(frame, xy), given)
    elif shapes_of(frame) is None:
        if column := _wkt_column(frame):
            frame = _from_wkt(frame, column)
        elif pair := _degree_columns(frame, check_range=given is None):
            frame = _points(frame, pair, given)
            frame.attrs["notes"].append(
                f"Each row is placed at its {pair[0]} and {pair[1]}. --xy names other coordinates."
            )
    if shapes_of(frame) is not None:
        return _with_checked_crs(frame, given)
    if given is not None:
        raise InputError(
            f"A CRS is given, but {frame.attrs['source']} has no shapes. "
            "Name its coordinate columns with xy=(X, Y) (--xy X,Y)."
        )
    return frame


def _parsed_crs(crs: Any) -> Any:
    import pyproj

    try:
        return pyproj.CRS.from_user_input(crs)
    except pyproj.exceptions.CRSError as error:
        raise InputError(
            f"{crs!r} is not a known CRS. Give a code such as crs='EPSG:4326' (--crs EPSG:4326)."
        ) from error


def _named_pair(frame: pd.DataFrame, xy: str | Sequence[str]) -> list[str]:
    pair = [name.strip() for name in xy.split(",")] if isinstance(xy, str) else list(xy)
    if len(pair) != 2 or pair[0] == pair[1]:
        raise InputError(f"xy (--xy) takes two column names, as in X,Y, not {xy!r}.")
    require_columns(pair, frame.columns, frame.attrs["source"])
    for name in pair:
        if problem := _not_numbers(frame, name):
            cells = listed(frame.attrs["stray_cells"].get(name, ()), limit=None)
            raise InputError(f"{problem}{cells and f' ({cells})'}, so it cannot be a coordinate.")
    if _LATITUDE.search(_words(pair[0])) and _LONGITUDE.search(_words(pair[1])):
        raise InputError(f"Longitude comes first: use xy={pair[1], pair[0]} (--xy {pair[1]},{pair[0]}).")
    return pair


def _not_numbers(frame: pd.DataFrame, name: str) -> str:
    if frame[name].dtype.kind in "fiu":
        return "" if np.isfinite(frame[name]).any() else f"The column {name!r} is empty"
    return f"The column {name!r} holds text"


def _some_rows(chosen: Any) -> str:
    numbers = np.flatnonzero(chosen) + 1
    return f"{counted(len(numbers), 'row')} (data row {listed(numbers)})"


def _words(name: str) -> str:
    """A name in lower case, with a space where camelCase starts a word."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _degree_pairs(names: Sequence[str]) -> dict[str, list[str]]:
    """Longitude and latitude columns, by what else their two names share, as "start_" in "start_lon"."""
    words = {name: _words(name) for name in names if "l" in name.lower() or "grad" in name.lower()}
    across, up = (
        {
            re.sub(r"(?<![a-z])[ensw](?![a-z])|\W|_", "", axis.sub("", text)): name
            for name, text in reversed(words.items())
            if axis.search(text)
        }
        for axis in (_LONGITUDE, _LATITUDE)
    )
    return {rest: [name, up[rest]] for rest, name in across.items() if rest in up and up[rest] != name}


def _degree_columns(frame: pd.DataFrame, check_range: bool) -> list[str] | None:
    pairs = _degree_pairs(list(frame.columns))
    if not pairs:
        return None
    x, y = pair = pairs.get("") or next(iter(pairs.values()))
    if len(pairs) > 1 and "" not in pairs:
        problem = f"There are {len(pairs)} pairs of longitude and latitude"
    else:
        problem = _not_numbers(frame, x) or _not_numbers(frame, y)
    if not problem and check_range and (beyond := (frame[x].abs() > 360) | (frame[y].abs() > 90)).any():
        problem = f"{x} and {y} cannot be degrees in {_some_rows(beyond)}"
    if problem:
        frame.attrs["notes"].append(f"{problem}, so the rows are not placed on a map. {_NAME_THEM}")
        return None
    return pair


def _points(frame: pd.DataFrame, pair: list[str], crs: Any) -> Any:
    import geopandas

    x, y = (frame[name].to_numpy(float) for name in pair)
    if crs is None and _degree_pairs(pair) and np.nanmax(np.abs(x)) <= 360 and np.nanmax(np.abs(y)) <= 90:
        crs = "EPSG:4326"
    points = geopandas.points_from_xy(x, y, crs=crs)
    if (absent := ~(np.isfinite(x) & np.isfinite(y))).any():
        points[absent] = None
        frame.attrs["notes"].append(f"Coordinates are missing in {_some_rows(absent)}.")
    frame.attrs["coordinates"] = pair
    return with_shapes(frame, points)


def _wkt_column(frame: pd.DataFrame) -> str | None:
    for name in [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]:
        cells = frame[name].dropna().iloc[:5]
        if 2 * sum(isinstance(cell, str) and bool(_WKT.match(cell)) for cell in cells) > len(cells):
            return name
    return None


def _from_wkt(frame: pd.DataFrame, name: str) -> Any:
    import geopandas

    text = frame[name]
    codes = text[text.str.startswith("SRID=", na=False)].str.extract(r"SRID=(\d+);")[0].dropna().unique()
    if len(codes) > 1:
        raise InputError(f"The shapes in {name!r} are in several systems (SRID {listed(codes)}). Use one.")
    crs = _parsed_crs(int(codes[0])) if len(codes) and int(codes[0]) else None
    bare = text.str.replace(r"^SRID=\d+;", "", regex=True).to_numpy(object, na_value=None)
    shapes = geopandas.array.from_wkt(bare, crs=crs, on_invalid="ignore")
    notes = frame.attrs["notes"]
    notes.append(f"The shapes come from the column {name}. --xy names coordinates to use instead.")
    if (broken := shapes.isna() & text.notna()).any():
        notes.append(f"{name} is not valid WKT, and gives no shape, in {_some_rows(broken)}.")
    if name.casefold() == "geometry" and not broken.any():
        return with_shapes(frame.drop(columns=name), shapes)
    frame.attrs["coordinates"] = [name]
    return with_shapes(frame, shapes)


def _with_checked_crs(frame: Any, given: Any) -> Any:
    notes, source = frame.attrs["notes"], frame.attrs["source"]
    if given is not None:
        if frame.crs is not None and not frame.crs.equals(given, ignore_axis_order=True):
            notes.append(f"{source} says its CRS is {frame.crs.name}; --crs replaces that with {given.name}.")
        frame.set_crs(given, allow_override=True, inplace=True)
    if frame.crs is not None and frame.crs.is_projected:
        return frame
    west, south, east, north = frame.total_bounds
    if np.isnan(west):
        return frame
    # Outlines of the whole world overshoot the poles by a rounding error.
    could_be_degrees = max(-west, east) <= 361 and max(-south, north) <= 90.01
    in_degrees = frame.crs is not None and frame.crs.is_geographic
    extent = f"x runs from {west:g} to {east:g} and y from {south:g} to {north:g}"
    if in_degrees and not could_be_degrees:
        if given is not None:
            raise InputError(
                f"{given.name} is in degrees, but in {source} {extent}. "
                "Check crs (--crs), and that longitude comes first."
            )
        frame.set_crs(None, allow_override=True, inplace=True)
        notes.append(
            f"{source} claims to be in degrees, but {extent}, so it is taken to be planar. --crs names its CRS."
        )
    elif could_be_degrees and not in_degrees:
        notes.append(
            f"{source} names no CRS, and its coordinates look like degrees ({extent}). Distances are "
            "measured on a plane; if these are longitude and latitude, add --crs EPSG:4326."
        )
    return frame
