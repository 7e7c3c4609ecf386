from .groups import Groups as Groups
from .regionalization import Regions as Regions
from .regionalization import regions as regions
from .typology import Types as Types
from .typology import types as types
