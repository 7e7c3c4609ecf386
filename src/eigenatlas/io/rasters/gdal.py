"""Opening an image with rasterio's GDAL so that it reads local files and nothing else."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from eigenatlas.errors import InputError
from eigenatlas.io.base import damaged
from eigenatlas.io.extras import library

# Formats that hold their own pixels. Many others describe a service or an index of further files.
DRIVERS = ["GTiff", "ENVI", "EHdr", "JP2OpenJPEG", "netCDF", "HFA", "RRASTER", "AAIGrid", "PNG", "JPEG"]
OPTIONS = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_VRT_ENABLE_PYTHON": "NO",
}
MOST_NESTED = 8
_ADDRESS = re.compile(r"://|[/\\]vsi\w+[/\\?]|^\s*[/\\]{2}", re.I)
_POINTERS = ("sourcefilename", "sourcedataset")
_PLAIN_KINDS = ("", "vrtsourcedrasterband", "vrtderivedrasterband", "vrtwarpeddataset", "vrtwarpedrasterband")


@contextmanager
def environment(name: str, **options: Any) -> Iterator[Any]:
    """rasterio under our options, with its errors as messages about the file of this name."""
    rasterio = library("rasterio")
    # The filter is not undone, because threads cannot undo one safely.
    warnings.filterwarnings(
        "ignore", category=rasterio.errors.NotGeoreferencedWarning, module="eigenatlas|rasterio"
    )
    try:
        with rasterio.Env(**OPTIONS, **options):
            yield rasterio
    except rasterio.errors.RasterioError as error:
        raise damaged(name, error.__cause__ or error) from error


@contextmanager
def opened(path: str, name: str, direct: bool = False) -> Iterator[Any]:
    """A file that has passed `require_local`, or a variable in one.

    If ``direct``, an uncompressed TIFF bypasses the cache, at twice the speed. That is only safe for one in tiles:
    GDAL then fails to notice that one in strips is cut short.
    """
    with (
        environment(name, GTIFF_DIRECT_IO=direct) as rasterio,
        rasterio.io.DatasetReader(path, driver=[*DRIVERS, "VRT"]) as dataset,
    ):
        yield dataset


def require_local(path: Path, name: str, depth: int = 0) -> list[Path]:
    """The file and all that it points to. Each must be a local image, since GDAL would follow it anywhere."""
    if depth > MOST_NESTED:
        raise InputError(f"{name} points to files that point to others without end.")
    with path.open("rb") as stream:
        # GDAL takes any file for a VRT that has this near its start.
        is_virtual = b"<VRTDataset" in stream.read(1024).partition(b"\0")[0]
    named = _sources(path, name) if is_virtual else []
    beside = {f"{path.name}{suffix}".lower() for suffix in (".msk", ".ovr")}
    masks = [each for each in path.parent.iterdir() if each.name.lower() in beside]
    found = [
        each for source in dict.fromkeys(named + masks) for each in require_local(source, name, depth + 1)
    ]
    if depth and not is_virtual:
        with environment(name) as rasterio:
            try:
                with rasterio.io.DatasetReader(str(path), driver=DRIVERS) as dataset:
                    elsewhere = dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS")
            except rasterio.errors.RasterioError:
                raise _refusal(name, path.name, "is no image that holds its own pixels") from None
        if elsewhere:
            raise _refusal(name, path.name, "keeps its overviews somewhere else")
    return [path, *found]


def sources(path: Path) -> list[Path]:
    """The files that a file reads from."""
    return require_local(path, path.name) if path.is_file() else [path]


def _sources(path: Path, name: str) -> list[Path]:
    """The files that a VRT names."""
    if re.search(rb"<[!?](?!--|xml )", text := path.read_bytes()):
        raise InputError(
            f"{name} has XML declarations that a plain VRT has no use for. Convert it to GeoTIFF."
        )
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise damaged(name, error) from error
    named = []
    for element in root.iter():
        # GDAL minds neither letter case, nor whether a value is an element or an attribute.
        tag, text_in = element.tag.rpartition("}")[2].lower(), element.text or ""
        attributes = {key.lower(): value for key, value in element.attrib.items()}
        is_plain = attributes.get("subclass", "").lower() in _PLAIN_KINDS and attributes.keys().isdisjoint(
            _POINTERS
        )
        relative = attributes.get("relativetovrt", "0")
        is_plain &= relative in ("0", "1") and attributes.get("key", "").lower() != "overview_file"
        if not is_plain or tag in (
            "openoptions",
            "rpctransformer",
            "geoloctransformer",
            "verticalshiftgrids",
        ):
            raise InputError(
                f"{name} is a kind of VRT whose sources cannot be checked. Convert it to GeoTIFF."
            )
        if tag != "mdi" and _ADDRESS.search(text_in) and (tag in _POINTERS or "[" not in text_in):
            raise _refusal(name, text_in.strip(), "is an address")
        if tag in _POINTERS:
            source = Path(path.resolve().parent if relative == "1" else "", text_in)
            if re.match(r"\s|\w{2,}:|.*<", text_in) or not source.is_file():
                raise _refusal(name, text_in, "is no file here")
            named.append(source.absolute())
    return named


def _refusal(name: str, target: str, why: str) -> InputError:
    return InputError(f"Only local files are read, and {name} points to {target}, which {why}.")
