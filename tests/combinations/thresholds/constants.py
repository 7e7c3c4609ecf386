"""The package's numeric constants, found by bare name and value wherever they live."""

import ast
import importlib
import pkgutil
from functools import cache
from pathlib import Path

import eigenatlas


@cache
def _modules():
    found = pkgutil.walk_packages(eigenatlas.__path__, "eigenatlas.")
    return [importlib.import_module(each.name) for each in found if not each.name.endswith("__main__")]


def _label(name, value):
    """``NAME=value`` for what may be a size: a whole number from 3 on, or a float from 10,000 on."""
    is_size = (type(value) is int and value >= 3) or (type(value) is float and 1e4 <= value < 1e18)
    return f"{name.lstrip('_')}={int(value)}" if name.isupper() and is_size else None


def size_constants():
    """Each constant's label, with the module that defines it."""
    found = {}
    for module in _modules():
        body = ast.parse(Path(module.__file__).read_text(encoding="utf-8")).body
        assignments = [line for line in body if isinstance(line, ast.Assign | ast.AnnAssign)]
        names = [node for line in assignments for node in ast.walk(line) if isinstance(node, ast.Name)]
        for name in (node.id for node in names if isinstance(node.ctx, ast.Store)):
            if label := _label(name, vars(module).get(name)):
                found[label] = module.__name__
    return found


def lower(monkeypatch, label, value):
    """Set a constant in every module that defines or imports it."""
    homes = [
        (module, name)
        for module in _modules()
        for name, old in vars(module).items()
        if _label(name, old) == label
    ]
    assert homes, f"The source has no constant {label}. Correct it in out_of_reach.py."
    for module, name in homes:
        monkeypatch.setattr(module, name, value)
