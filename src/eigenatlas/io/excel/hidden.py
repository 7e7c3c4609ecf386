"""Which rows of an xlsx or ods sheet are hidden. The library that reads the cells does not say."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def hidden_rows(path: Path, sheet: str, last_row: int) -> list[int]:
    """Their numbers, from 1 to at least ``last_row``. Other formats give none."""
    with suppress(zipfile.BadZipFile, KeyError, ElementTree.ParseError), zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return _in_ods(archive.read("content.xml"), sheet, last_row)
        return _in_xlsx(archive, sheet)
    return []


def _in_xlsx(archive: zipfile.ZipFile, sheet: str) -> list[int]:
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    entry = {each.get("name"): each for each in book.iterfind(".//{*}sheet")}[sheet]
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    target = targets[next((value for key, value in entry.items() if key.endswith("}id")), None)]
    cells = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    tags = re.findall(rb'<(?:\w+:)?row [^>]*hidden="(?:1|true)"[^>]*', cells) if b"hidden=" in cells else []
    return [int(number) for tag in tags for number in re.findall(rb' r="(\d+)"', tag)]


def _in_ods(content: bytes, sheet: str, last_row: int) -> list[int]:
    if b"table:visibility=" not in content:
        return []
    tables = {
        table.get(f"{_ODS}name"): table for table in ElementTree.fromstring(content).iter(f"{_ODS}table")
    }
    hidden, end = list[int](), 1
    for row in tables[sheet].iter(f"{_ODS}table-row"):
        start, end = end, end + int(row.get(f"{_ODS}number-rows-repeated", 1))
        if row.get(f"{_ODS}visibility", "visible") != "visible":
            hidden += range(start, min(end, last_row + 1))
    return hidden
