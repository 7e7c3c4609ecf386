"""Parquet and GeoParquet, as one file or as a folder of parts."""
