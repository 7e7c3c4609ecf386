"""Images, through rasterio. It is imported only once a file has turned out to be one."""

from eigenatlas.io.base import Format
from eigenatlas.io.rasters import files, gdal, geotiff, reader

RASTER = Format(
    name="raster",
    suffixes=files.SUFFIXES,
    sources=gdal.sources,
    folder_parts=files.band_files,
    is_image=True,
    has_layers=True,
    options=("layer",),
    read=reader.read,
    stream=reader.stream,
    size=reader.size,
)

TIFF = Format(
    name="TIFF",
    suffixes=(),
    signature=rb"II[*+]\x00|MM\x00[*+]",
    is_image=True,
    options=("layer",),
    read=reader.read,
    stream=reader.stream,
    size=reader.size,
    written_suffixes=(".tif", ".tiff"),
    sink=geotiff.sink,
)
