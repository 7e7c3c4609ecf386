"""Writing a table in each format and reading scores back, with other libraries than eigenatlas."""

import gzip
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio

from .tables import CODE, LABEL, PARQUET

# The file's name, and how pandas is to write it.
DIALECTS = {
    "csv": ("table.csv", {}),
    "quoted csv": ("table.csv", {"quoting": 2, "lineterminator": "\r\n", "encoding": "utf-8-sig"}),
    "european csv": ("table.csv", {"sep": ";", "decimal": ",", "na_rep": "NA"}),
    "cp1252": ("table.txt", {"sep": "|", "encoding": "cp1252"}),
    "utf-16": ("table.txt", {"sep": "\t", "encoding": "utf-16"}),
    "tsv": ("table.tsv", {"sep": "\t"}),
    "gz": ("table.csv.gz", {}),
}
TEXT = tuple(DIALECTS)
WORKBOOKS = ("xlsx", "ods")
LAYERS = ("gpkg", "geojson", "shp", "zip", "fgb")
FORMATS = (*TEXT, *WORKBOOKS, *PARQUET, *LAYERS)


def write_table(case, truth, kind):
    """Write the table and its boundaries into the working folder, and return the table's name."""
    table = _placed(case, truth)
    if case["--gaps"]:
        marked = table[truth.variables].select_dtypes(["floating", "Int32", "Int64"])
        table = table.assign(**marked.fillna(-999))
    if kind in TEXT:
        name = _write_text(case, truth, table, *DIALECTS[kind])
        for _ in range(case.get("wrappings", 0)):
            Path(name).write_bytes(gzip.compress(Path(name).read_bytes()))
        return name
    if kind in WORKBOOKS:
        return _write_workbook(case, table, f"table.{kind}")
    if kind in PARQUET:
        return _write_parquet(case, table, kind)
    return _write_layer(case, table, kind)


def _placed(case, truth):
    table, places, placing = truth.table, truth.places, case["placing"]
    if places is None:
        return table
    if placing == "join":
        boundaries = geopandas.GeoDataFrame({"KEY": table[CODE]}, geometry=places.shapes)[places.present]
        if case["--join-layer"]:
            boundaries[:5].to_file("boundaries.gpkg", layer="other")
        boundaries[::-1].to_file("boundaries.gpkg", layer="areas", index=False)
        return table
    if placing == "wkt":
        return table.assign(WKT=places.shapes.to_wkt(rounding_precision=-1))
    if placing in ("xy", "lon and lat"):
        names = ("across", "up") if placing == "xy" else ("lon", "lat")
        return table.assign(**dict(zip(names, places.xy.T, strict=True)))
    return geopandas.GeoDataFrame(table, geometry=places.shapes)


def _write_text(case, truth, table, name, dialect):
    dialect = dialect | ({"encoding": case["--encoding"]} if case["--encoding"] else {})
    if case["spectra"] == "in columns":
        table = pd.DataFrame(truth.values.T, columns=table[LABEL].tolist())
        table.insert(0, "Wavelength (nm)", truth.axis)
    elif case["--long"]:
        table = table.melt(table.columns.drop(truth.variables), var_name="what", value_name="how much")
    if case["spectra"] == "two headers":
        positions = pd.DataFrame([truth.axis], columns=truth.variables)
        table = pd.concat([positions, table], ignore_index=True)[table.columns]
    if not (case["--header-row"] or case["--last-row"]):
        table.to_csv(name, index=False, **dialect)
        return name
    with Path(name).open("w", encoding=dialect.get("encoding", "utf-8"), newline="") as file:
        file.write("A survey of places\nSecond edition\n" * bool(case["--header-row"]))
        table.to_csv(file, index=False, **{key: value for key, value in dialect.items() if key != "encoding"})
        file.write("Source: the office of statistics, as revised in May\n" * bool(case["--last-row"]))
    return name


def _write_workbook(case, table, name):
    settings = {"options": {"strings_to_formulas": False}} if name.endswith("xlsx") else {}
    with pd.ExcelWriter(name, engine_kwargs=settings) as book:
        if case["--sheet"]:
            pd.DataFrame(np.eye(4), columns=list("abcd")).to_excel(book, sheet_name="other", index=False)
        table.to_excel(book, sheet_name="données", index=False, startrow=2 * bool(case["--header-row"]))
    return name


def _write_parquet(case, table, kind):
    """Without pandas' own record of the types, as other programs write it."""
    if isinstance(table, geopandas.GeoDataFrame):
        table.to_parquet("whole", index=False)
        arrow = pq.read_table("whole")
        Path("whole").unlink()
        arrow = arrow.replace_schema_metadata({"geo": arrow.schema.metadata[b"geo"]})
    else:
        arrow = pa.Table.from_pandas(table, preserve_index=False)
        if case.seed % 2 or case["nested"]:
            arrow = arrow.replace_schema_metadata()
    if kind == "parquet":
        pq.write_table(arrow, "table.parquet", row_group_size=len(table) // 3 + 1)
        return "table.parquet"
    Path("parts").mkdir()
    for number, rows in enumerate(np.array_split(np.arange(len(table)), case.get("parts", 11))):
        pq.write_table(arrow.take(rows), f"parts/part.{number}.parquet")
    return "parts"


def _write_layer(case, table, kind):
    if kind == "gpkg" and case["--layer"]:
        table[:5].to_file("table.gpkg", layer="other")
    if kind in ("shp", "zip"):
        table = table.assign(visited=table["visited"].astype(str))
    if kind == "zip":
        Path("layer").mkdir()
        table.to_file("layer/table.shp")
        return Path(shutil.make_archive("table", "zip", ".", "layer")).name
    # FlatGeobuf's index would sort the rows.
    table.to_file(f"table.{kind}", layer="table", **({"SPATIAL_INDEX": "NO"} if kind == "fgb" else {}))
    return f"table.{kind}"


def read_scores(name):
    suffix = Path(name).suffix
    if suffix in (".csv", ".tsv"):
        return pd.read_csv(name, sep="," if suffix == ".csv" else "\t", low_memory=False)
    if suffix == ".xlsx":
        return pd.read_excel(name, engine="openpyxl")
    if suffix == ".parquet":
        return pq.read_table(name).to_pandas(ignore_metadata=True)
    return pyogrio.read_dataframe(name, read_geometry=False)
