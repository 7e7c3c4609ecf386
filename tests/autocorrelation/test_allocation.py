import os
import platform
import subprocess
import sys

import pytest

# The allocator's state belongs to a process, so each count needs a new one.
PAGE_FAULTS = """
import resource, sys
import numpy as np
import eigenatlas as ea
from eigenatlas.autocorrelation import engine

if sys.argv[1] == "without":
    engine.keep_freed_memory = lambda: None
random = np.random.default_rng(0)
x, w = random.normal(size=160), ea.weights.knn(random.random((160, 2)), 6)
before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
ea.local_moran(x, w, 999_999)
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc's allocator is steered.")
def test_local_tests_reuse_the_memory_of_their_draws():
    def page_faults(mode):
        command = [sys.executable, "-c", PAGE_FAULTS, mode]
        return int(subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}))

    assert 5 * page_faults("with") < page_faults("without")
