"""Every public function, class and estimator method says what it takes and gives, and shows an example."""

import inspect
import re
from dataclasses import is_dataclass

import pytest
from sklearn.base import BaseEstimator

import eigenatlas as ea


def public_objects():
    """The exported functions and classes, and the methods that the exported estimators define here."""
    for package in (ea, ea.pca, ea.plot, ea.spectra, ea.weights):
        for value in (getattr(package, name) for name in package.__all__):
            if inspect.isfunction(value) or inspect.isclass(value):
                yield value
            if inspect.isclass(value) and issubclass(value, BaseEstimator):
                for name, method in inspect.getmembers(value, inspect.isfunction):
                    if not name.startswith("_") and method.__module__.startswith("eigenatlas"):
                        yield inspect.unwrap(method)


PUBLIC = {f"{value.__module__}.{value.__qualname__}": value for value in public_objects()}


def section(docstring, title):
    found = re.search(rf"^{title}:\n((?: +.*\n|\n)+)", docstring + "\n", re.MULTILINE)
    return found[1] if found else ""


def arguments(value):
    """The names that Args must explain. A result's fields belong under Attributes instead."""
    if inspect.isclass(value):
        if is_dataclass(value) or not inspect.isfunction(value.__init__):
            return []
        value = value.__init__
    named = [p for p in inspect.signature(value).parameters.values() if p.kind is not p.VAR_KEYWORD]
    return [parameter.name for parameter in named if parameter.name != "self"]


@pytest.mark.parametrize("name", sorted(PUBLIC))
def test_a_public_docstring_is_complete(name):
    value = PUBLIC[name]
    docstring = inspect.cleandoc(value.__doc__ or "")
    explained = re.findall(r"^    \**(\w+):", section(docstring, "Args"), re.MULTILINE)
    lacking = [f"Args: {argument}" for argument in arguments(value) if argument not in explained]
    if inspect.isclass(value):
        if not issubclass(value, Exception) and not section(docstring, "Attributes"):
            lacking.append("Attributes")
    elif inspect.signature(value).return_annotation not in (None, "None") and not section(
        docstring, "Returns"
    ):
        lacking.append("Returns")
    if ">>> " not in docstring:
        lacking.append("an example")
    assert not lacking
