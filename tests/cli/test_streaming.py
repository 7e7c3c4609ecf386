"""Streaming from the command line, and on a real cluster of two worker processes on loopback."""

import os
import socket
import sys
import time
from functools import partial
from operator import call

import dask.array as da
import distributed
import joblib
import numpy as np
import pandas as pd
import psutil
import pytest

import eigenatlas as ea
from eigenatlas import progress
from eigenatlas.io import limits
from eigenatlas.jobs import cluster
from eigenatlas.jobs import streaming as choice


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    values = random.normal(size=(24_000, 2)) @ random.normal(size=(2, 6)) + random.normal(size=(24_000, 6))
    return pd.DataFrame(values.round(4), columns=list("abcdef")).assign(kind=np.tile(["x", "y"], 12_000))


@pytest.fixture
def files(table, tmp_path):
    table.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "parts").mkdir()
    for part in range(12):
        table[2_000 * part : 2_000 * (part + 1)].to_parquet(tmp_path / "parts" / f"{part}.parquet")


@pytest.fixture(autouse=True)
def no_progress_lines(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", float("inf"))


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(choice, "LARGE_BYTES", limits.MIB)


@pytest.mark.usefixtures("files", "large")
class TestChoice:
    def test_a_large_file_is_streamed_in_one_pass(self, run):
        streamed, whole = (
            run(f"fit table.csv --json {more}").json for more in ("", "--no-stream --resamples 0")
        )
        assert "Streamed table.csv in batches" in streamed["notes"][0] and "Streamed" not in str(whole)
        assert streamed["odd_rows"] is None and "Odd rows were not looked for." in streamed["findings"]
        np.testing.assert_allclose(streamed["eigenvalues"], whole["eigenvalues"], 1e-10)
        assert run("fit parts --json --scores out.csv").json["odd_rows"] == whole["odd_rows"]

    def test_what_cannot_stream_is_read_whole_if_it_fits(self, run, monkeypatch):
        note = run("fit parts --json --missing impute --resamples 0").json["notes"][0]
        assert note == "Read parts whole, because --missing impute needs all rows at once."
        assert run("fit parts --stream --scores out.xlsx").refused("out.xlsx is written all at once")
        monkeypatch.setattr(limits, "fits_memory", lambda _size: False)
        assert run("fit parts --index 1").refused("too large for memory", "--index")

    def test_coordinates_keep_their_maps_if_the_table_fits(self, run, table, monkeypatch):
        table[:500].assign(lon=table["a"] + table["c"] + 9, lat=table["b"] + table["d"] + 45).to_csv(
            "sites.csv", index=False
        )
        monkeypatch.setattr(choice, "LARGE_BYTES", 1_000)
        assert "moran" in run("fit sites.csv --json --mapped 1 --no-multivariate --permutations 99").json
        monkeypatch.setattr(limits, "fits_memory", lambda _size: False)
        streamed = run("fit sites.csv --json").json
        assert streamed["variables"] == list("abcdef") and "Drew no maps" in streamed["notes"][1]

    def test_apply_and_report(self, run, table, tmp_path):
        assert run("report parts --group kind --model fit.model").status == 0
        page = (tmp_path / "parts.html").read_text(encoding="utf-8")
        assert "Drawn from a sample of" in page and "ea.analyze_file(" in page and "--stream" in page
        assert run("apply fit.model table.csv --json --scores out.parquet").json["rows"] == len(table)
        expected = pd.concat([table, ea.load("fit.model").apply(table)], axis="columns")
        pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), expected, check_dtype=False)


@pytest.mark.usefixtures("files")
def test_an_unreachable_scheduler(run, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        assert run(f"fit parts --scheduler {address} --scores out.csv").refused("No Dask scheduler", address)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["parts", "table.csv"]


@pytest.mark.usefixtures("files")
def test_without_dask(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert run("fit parts --scheduler tcp://127.0.0.1:0").refused("pip install '.[dask]'")


def local_cluster(workers):
    loopback = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", **loopback)


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as started, distributed.Client(started, set_as_default=False) as client:
        yield client


@pytest.fixture
def address(client):
    return client.scheduler_info()["address"]


@pytest.mark.usefixtures("files")
class TestCluster:
    @pytest.mark.parametrize("failure", [None, ea.InputError, MemoryError])
    def test_no_task_writes_after_the_work_has_stopped(self, client, address, tmp_path, failure):
        def write(item):
            if item:
                time.sleep(0.3)
                (tmp_path / f"written-{item}").touch()
            elif failure:
                raise failure("The first task fails.")

        results = cluster.Cluster(client, address)(
            call, [partial(write, item) for item in range(3)], "Writing"
        )
        if failure:
            with pytest.raises(failure):
                next(results)
        else:
            next(results)
            results.close()
        assert len(list(tmp_path.glob("written-*"))) == 2

    def test_a_result_that_is_slow_to_fetch_arrives(self, client, address, monkeypatch):
        class Slow:
            def __reduce__(self):
                time.sleep(0.3)
                return partial(str, "arrived"), ()

        monkeypatch.setattr(cluster, "SECONDS_BETWEEN_CHECKS", 0.05)
        assert list(cluster.Cluster(client, address)(call, [Slow], "Fetching")) == ["arrived"]

    def test_text_is_applied_and_a_damaged_file_leaves_nothing(self, run, address, table, tmp_path):
        ea.save(pca := ea.PCA(2).fit(table[list("abcdef")]), "fit.model")
        assert run(f"apply fit.model table.csv --scores out.parquet --scheduler {address}").status == 0
        np.testing.assert_allclose(pd.read_parquet("out.parquet")[["PC1", "PC2"]], pca.project(table))
        before, part = set(tmp_path.iterdir()), tmp_path / "parts" / "5.parquet"
        part.write_bytes(b"PAR1" + b"\xff" * 9_000 + part.read_bytes()[9_004:])
        line = f"apply fit.model parts --scores again.csv --scheduler {address}"
        assert run(line).refused("parts/5.parquet is damaged") and set(tmp_path.iterdir()) == before

    @pytest.mark.parametrize(
        ("options", "key", "workers_ran"),
        [
            ("--resamples 200 --mapped 0", "eigenvalue_intervals", ["Resampler"]),
            ("--method gwpca --shuffles 19 --mapped 0", "test_p_value", ["_of_tile", "_simulate_job"]),
            ("--method multispati --mapped 0", "test_p_value", ["_simulate_job"]),
        ],
    )
    def test_resampling_and_searches_spread(self, run, client, address, table, options, key, workers_ran):
        table[:120].assign(lon=table["a"] + table["c"] + 9, lat=table["b"] + table["d"] + 45).to_csv(
            "sites.csv", index=False
        )
        here = run(f"fit sites.csv --json {options}").json
        with distributed.get_task_stream(client) as tasks:
            there = run(f"fit sites.csv --json {options} --scheduler {address}").json
        assert (there[key], there.get("bandwidth")) == (here[key], here.get("bandwidth"))
        assert all(any(name in str(task["key"]) for task in tasks.data) for name in workers_ran), tasks.data

    def test_a_bootstrap_spreads_from_python(self, client, table):
        values = table[list("abcdef")][:300]
        pca = ea.PCA(2).fit(values)
        with distributed.get_task_stream(client) as tasks, joblib.parallel_config("dask", client=client):
            spread = ea.pca.bootstrap(pca, values, 200)
        assert tasks.data
        pd.testing.assert_frame_equal(spread.loadings_low, ea.pca.bootstrap(pca, values, 200).loadings_low)

    def test_a_scheduler_without_workers(self, run, monkeypatch):
        monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 1)
        with local_cluster(0) as empty:
            assert run(f"fit parts --scheduler {empty.scheduler_address}").refused("has no workers")

    # Last, because it leaves the cluster a worker short.
    def test_workers_stream_and_a_killed_one_changes_nothing(self, run, client, address, monkeypatch):
        here = run("fit parts --json --stream --group kind --scores here.csv").json
        victims, wait_for = [psutil.Process(min(client.run(os.getpid).values()))], cluster.Cluster._wait_for

        def kill_once(self, future):
            result = wait_for(self, future)
            if victims:
                victims.pop().kill()
            return result

        monkeypatch.setattr(cluster.Cluster, "_wait_for", kill_once)
        there = run(f"fit parts --json --group kind --scores there.csv --scheduler {address}").json
        assert not victims and "workers streamed parts" in there.pop("notes")[0]
        assert there == {name: value for name, value in here.items() if name != "notes"}
        pd.testing.assert_frame_equal(pd.read_csv("there.csv"), pd.read_csv("here.csv"))


def test_a_dask_array_survives_a_worker_killed_mid_fit(table, tmp_path):
    values, mark = table[list("abcdef")].to_numpy()[:4_000], tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id[0] == 11 and not mark.exists():
            mark.touch()
            psutil.Process().kill()
        return block

    with local_cluster(2) as started, distributed.Client(started):
        pca = ea.PCA().fit(da.from_array(values, (200, 6)).map_blocks(die_once, meta=values[:0]))
    assert mark.exists()
    np.testing.assert_allclose(pca.components_, ea.PCA().fit(values).components_, 0, 1e-10)
