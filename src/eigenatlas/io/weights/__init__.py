"""GAL and GWT files, the weights formats of GeoDa, PySAL and spdep."""
