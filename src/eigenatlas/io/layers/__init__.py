"""What a GIS opens. Each format has a file, and `gdal` does the reading and writing for all."""
