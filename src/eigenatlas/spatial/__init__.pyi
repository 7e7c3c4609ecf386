from .comparison import compare_methods as compare_methods
from .gwpca.estimator import GWPCA as GWPCA
from .mnf.estimator import MNF as MNF
from .multispati.estimator import Multispati as Multispati
from .null.model import SpatialNull as SpatialNull
from .spatialpca.estimator import SpatialPCA as SpatialPCA
