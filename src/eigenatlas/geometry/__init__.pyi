from .centres import map_centres as map_centres
from .kernels import KERNELS as KERNELS
from .kernels import Kernel as Kernel
from .kernels import kernel_named as kernel_named
from .layer import Layer as Layer
from .search import Nearest as Nearest
from .sites import Sites as Sites
