"""The public names of plot, spectra and weights say what they take and give, and show it."""

import inspect

import pytest

import eigenatlas as ea

EXPORTS = [
    getattr(package, name) for package in (ea.plot, ea.spectra, ea.weights) for name in package.__all__
]
CLASSES = [each for each in EXPORTS if inspect.isclass(each)]
METHODS = {
    inspect.unwrap(getattr(method, "__func__", method))
    for owner in CLASSES
    for name, method in inspect.getmembers(owner, inspect.isroutine)
    if not name.startswith("_") and getattr(method, "__module__", "").startswith("eigenatlas")
}
FUNCTIONS = [each for each in (*EXPORTS, *METHODS) if inspect.isfunction(each)]


def test_functions_give_their_arguments_their_result_and_an_example():
    assert len(FUNCTIONS) > 60
    for function in FUNCTIONS:
        signature = inspect.signature(function)
        wanted = [f"\n    {name}: " for name in signature.parameters if name not in ("self", "cls")]
        if signature.return_annotation is not None:
            wanted += ["Returns:", ">>>"]
        assert [text for text in wanted if text not in inspect.getdoc(function)] == [], function


@pytest.mark.parametrize("kind", CLASSES)
def test_classes_give_their_attributes_and_an_example(kind):
    assert "Attributes:" in kind.__doc__
    assert ">>>" in kind.__doc__
