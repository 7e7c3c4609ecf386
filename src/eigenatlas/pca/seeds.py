"""The seed of a fit, which has to stay the same for everything that is computed from the fit later."""

from numbers import Integral

from eigenatlas.validation import Seed, seed_of


class Seeded:
    """For an estimator whose ``seed`` may be None or a NumPy generator, and is used again after `fit`."""

    seed: Seed
    _drawn_seed: int | None = None

    @property
    def seed_(self) -> int:
        """The whole number that seeds this fit: ``seed`` itself, or what `fit` drew from it."""
        if isinstance(self.seed, Integral):
            return seed_of(self.seed)
        if self._drawn_seed is None:
            # A loaded fit whose seed was then set to None or a generator has not drawn one yet.
            self._drawn_seed = seed_of(self.seed)
        return self._drawn_seed
