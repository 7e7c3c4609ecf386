"""Groups of rows that are alike: types anywhere, and regions that are connected on the map."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
