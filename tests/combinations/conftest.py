from contextlib import ExitStack
from functools import cache

import pytest

pytest.register_assert_rewrite(
    *(f"{__package__}.{name}" for name in ("trial", "check_components", "check_maps"))
)


@pytest.fixture(scope="package")
def scheduler():
    """A function that gives the address of a Dask cluster on this machine, started when first needed."""
    with ExitStack() as stack:

        @cache
        def address():
            from distributed import LocalCluster

            loopback = dict.fromkeys(["dashboard_address", "worker_dashboard_address"], "127.0.0.1:0")
            cluster = LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", **loopback)
            return stack.enter_context(cluster).scheduler_address

        yield address


@pytest.fixture
def trial(run, scheduler):
    from .trial import Trial

    return Trial(run, scheduler)
