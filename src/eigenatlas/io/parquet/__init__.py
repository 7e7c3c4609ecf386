"""Parquet and GeoParquet, as one file or as a folder of parts."""

from eigenatlas.io.base import Format
from eigenatlas.io.parquet.folders import SUFFIXES, parquet_files
from eigenatlas.io.parquet.reader import ParquetSource, read_parquet
from eigenatlas.io.parquet.table import count_cells
from eigenatlas.io.parquet.writer import ParquetBatchWriter, write_parquet

PARQUET = Format(
    name="Parquet",
    suffixes=SUFFIXES,
    signature=rb"PAR1[\x00-\x1f]",
    folder_parts=parquet_files,
    read=read_parquet,
    stream=ParquetSource,
    size=lambda file: 8 * count_cells(file),
    written_suffixes=(".parquet",),
    write=write_parquet,
    batch_writer=ParquetBatchWriter,
)
