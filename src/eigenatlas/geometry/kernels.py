"""Kernel functions of u = distance / bandwidth. All are 1 at u = 0."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenatlas.arrays import Floats
from eigenatlas.geometry import kernel_names as names
from eigenatlas.validation import one_of


@dataclass(frozen=True)
class Kernel:
    """A kernel, called with an array of u ≥ 0. A ``compact`` one is zero from u = 1.

    >>> kernel_named("bisquare")(np.array([0.0, 0.5, 1.0]))
    array([1.    , 0.5625, 0.    ])
    """

    name: str
    compact: bool
    profile: Callable[[Floats], Floats]

    def __call__(self, u: Floats) -> Floats:
        return self.profile(np.minimum(u, 1.0) if self.compact else u)

    def __reduce__(self) -> tuple[Callable[[str], "Kernel"], tuple[str]]:
        return kernel_named, (self.name,)


def _cube(x: Floats) -> Floats:
    return x * x * x


KERNELS = {
    kernel.name: kernel
    for kernel in (
        Kernel(names.GAUSSIAN, False, lambda u: np.exp(-0.5 * u * u)),
        Kernel(names.EXPONENTIAL, False, lambda u: np.exp(-u)),
        Kernel(names.BISQUARE, True, lambda u: np.square(1 - u * u)),
        Kernel(names.TRICUBE, True, lambda u: _cube(1 - _cube(u))),
        Kernel(names.TRIANGULAR, True, lambda u: 1 - u),
        Kernel(names.EPANECHNIKOV, True, lambda u: 1 - u * u),
        Kernel(names.UNIFORM, True, lambda u: np.ceil(1 - u)),
    )
}


def kernel_named(name: str) -> Kernel:
    """The kernel of this name, in any letter case."""
    return KERNELS[one_of("The kernel", name.lower() if isinstance(name, str) else name, KERNELS)]
