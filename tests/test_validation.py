import numpy as np
import pytest

from eigenatlas import InputError
from eigenatlas.validation import seed_of


def test_a_whole_seed_stays_and_a_generator_advances():
    assert seed_of(0) == 0
    assert seed_of(np.int64(2**40)) == 2**40
    first, second = np.random.default_rng(1), np.random.default_rng(1)
    drawn = [seed_of(first), seed_of(first)]
    assert drawn == [seed_of(second), seed_of(second)]
    assert drawn[0] != drawn[1]


def test_no_seed_gives_a_fresh_one():
    assert len({seed_of(None) for _ in range(5)}) > 1


@pytest.mark.parametrize("seed", [-1, 1.5, True, "3"])
def test_other_seeds_are_refused(seed):
    with pytest.raises(InputError, match="seed= must be a whole number of at least 0, a NumPy Generator"):
        seed_of(seed)
