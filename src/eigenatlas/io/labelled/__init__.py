"""Stata, SPSS and SAS files, which label their columns and codes."""

from functools import partial

from eigenatlas.io.base import Format
from eigenatlas.io.labelled.reader import read_labelled

STATA = Format(
    name="Stata",
    suffixes=(".dta",),
    # Before Stata 13, a file starts with its version and byte order.
    signature=rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00",
    options=("encoding",),
    read=partial(read_labelled, "read_dta"),
)
SPSS = Format(
    name="binary SPSS",
    suffixes=(".sav", ".zsav"),
    signature=rb"\$FL[23]",
    options=("encoding",),
    read=partial(read_labelled, "read_sav"),
)
SPSS_PORTABLE = Format(
    name="portable SPSS",
    suffixes=(".por",),
    signature=rb"(?s).{0,200}ASCII SPSS PORT FILE",
    read=partial(read_labelled, "read_por"),
)
SAS = Format(
    name="SAS",
    suffixes=(".sas7bdat",),
    signature=rb"\x00{12}\xc2\xea\x81\x60",
    sidecars=(".sas7bcat",),
    options=("encoding",),
    read=partial(read_labelled, "read_sas7bdat"),
)
SAS_TRANSPORT = Format(
    name="SAS transport",
    suffixes=(".xpt",),
    signature=rb"HEADER RECORD\*{7}LIB",
    options=("encoding",),
    read=partial(read_labelled, "read_xport"),
)
LABELLED = (STATA, SPSS, SPSS_PORTABLE, SAS, SAS_TRANSPORT)
