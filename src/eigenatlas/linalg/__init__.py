"""Mergeable moments, eigensolvers, the sign rule and the null hypothesis, on arrays without labels."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
