"""Robust PCA: the search for outliers, and the fit of the other rows."""
