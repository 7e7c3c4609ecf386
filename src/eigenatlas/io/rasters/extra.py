"""The libraries for images, which are an extra."""

from importlib import import_module
from typing import Any

from eigenatlas.errors import InputError


def library(name: str) -> Any:
    """One of them, or a message on how to install them."""
    try:
        return import_module(name)
    except ImportError:
        raise InputError(
            f"Images need {name}. Install eigenatlas again with its rasters extra: in its folder, "
            "pip install '.[rasters]', or from its repository, pip install 'eigenatlas[rasters] @ git+URL'."
        ) from None
