"""Three components of a scene with rasterio and scikit-learn, in single precision, which is their quickest."""

import sys

import numpy as np
import rasterio
from sklearn.decomposition import PCA

with rasterio.open(sys.argv[1]) as source:
    cube, profile = source.read(), source.profile
pixels = cube.reshape(len(cube), -1)
valid = (pixels != profile["nodata"]).all(axis=0)
scores = np.full((3, len(valid)), np.nan, np.float32)
scores[:, valid] = PCA(3).fit_transform(pixels.compress(valid, axis=1).astype(np.float32).T).T
profile |= {"count": 3, "dtype": "float32", "nodata": np.nan, "compress": None, "interleave": "band"}
with rasterio.open(sys.argv[2], "w", **profile) as out:
    out.write(scores.reshape(3, *cube.shape[1:]))
