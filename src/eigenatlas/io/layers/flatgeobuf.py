"""FlatGeobuf files."""

from eigenatlas.io.base import Format
from eigenatlas.io.layers.gdal import location_of, read_layer

FLATGEOBUF = Format(
    name="FlatGeobuf",
    suffixes=(".fgb",),
    signature=rb"fgb\x03",
    is_map=True,
    options=("layer",),
    read=lambda file, options: read_layer(file, options, location_of(file, ".fgb"), counts_rows=True),
)
