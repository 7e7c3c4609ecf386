from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest

import eigenatlas as ea
from eigenatlas.analysis import second_pass
from eigenatlas.data.draft import measurements
from eigenatlas.io import source
from eigenatlas.io.formats import FORMATS
from eigenatlas.io.parquet import table as parquet
from eigenatlas.io.text import TEXT, blocks, reader

ROWS = 3_000
STREAM_ONLY = ("Drew no bootstrap", "The cluster's workers")


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """Make a table of 3,000 rows behave like a long one: a head of 1,000 rows, many batches, and a sample."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20_000)
    monkeypatch.setattr(blocks, "BLOCK_LINES", 10)
    monkeypatch.setattr(reader, "BLOCKS_PER_PIECE", 2)
    monkeypatch.setattr(parquet, "PIECE_CELLS", 5_000)
    monkeypatch.setattr(parquet, "BATCH_CELLS", 1)
    monkeypatch.setattr(source, "SAMPLE_ROWS", 1_000)
    monkeypatch.setattr(measurements, "SAMPLE_ROWS", 1_000)
    monkeypatch.setattr(second_pass, "SAMPLE_ROWS", 300)


@pytest.fixture
def table():
    """Sorted rows, whose mean drifts far from that of the first."""
    random = np.random.default_rng(0)
    values = random.normal(size=(ROWS, 2)) @ random.normal(size=(2, 5)) + random.normal(size=(ROWS, 5))
    frame = pd.DataFrame((values + 20).round(5), columns=list("abcde"))
    frame["a"] = (frame["a"] + np.linspace(0, 1e6, ROWS)).round(5)
    return frame.assign(
        name=[f"site {number}" for number in range(ROWS)],
        region=np.repeat(["North", "East", "South"], ROWS // 3),
        people=random.integers(1, 5_000, ROWS),
    )


@pytest.fixture
def folder_of(tmp_path):
    def write(frame, cuts=(0, 1, 700, 700, 2_600)):
        """Uneven and empty files, every other one with its columns reversed."""
        folder = tmp_path / "parts"
        folder.mkdir()
        for number, (start, stop) in enumerate(zip(cuts, [*cuts[1:], None], strict=True)):
            part = frame.iloc[start:stop, :: -1 if number % 2 else 1]
            part.to_parquet(folder / f"part.{3 * number}.parquet", index=False, row_group_size=1_500)
        (folder / "_SUCCESS").touch()
        return folder

    return write


@pytest.fixture
def agree(tmp_path):
    def check(source, suffix=".csv", scheduler=None, **options):
        """The streamed analysis, after checking that it and its scores equal those in memory."""
        whole_file, streamed_file = tmp_path / f"whole{suffix}", tmp_path / f"streamed{suffix}"
        whole = ea.analyze_file(source, stream=False, scores=whole_file, resamples=0, mapped=0, **options)
        streamed = ea.analyze_file(
            source, stream=True, scores=streamed_file, scheduler=scheduler, mapped=0, **options
        )
        assert [note for note in streamed.notes if not note.startswith(STREAM_ONLY)] == whole.notes
        assert (streamed.rows, streamed.total_rows) == (whole.rows, whole.total_rows)
        assert (streamed.variables, streamed.odd_count) == (whole.variables, whole.odd_count)
        np.testing.assert_allclose(streamed.pca.eigenvalues_, whole.pca.eigenvalues_, 1e-10, 1e-12)
        np.testing.assert_allclose(streamed.pca.components_, whole.pca.components_, 0, 1e-10)
        for ours, theirs in (
            (streamed.rules, whole.rules),
            (streamed.statistics, whole.statistics.drop(columns="median")),
            (streamed.oddest_rows.reset_index(drop=True), whole.oddest_rows.reset_index(drop=True)),
            (streamed.scores, whole.scores.loc[streamed.scores.index]),
            (streamed.supplementary.correlations, whole.supplementary.correlations),
            (streamed.supplementary.categories, whole.supplementary.categories),
        ):
            pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, rtol=1e-9, atol=1e-9)
        read = pd.read_csv if suffix == ".csv" else read_plain_parquet
        pd.testing.assert_frame_equal(read(streamed_file), read(whole_file), rtol=1e-9, atol=1e-9)
        assert streamed_file.read_bytes()[:3] == whole_file.read_bytes()[:3]
        return streamed

    return check


def read_plain_parquet(path):
    return pyarrow.parquet.read_table(path).to_pandas(ignore_metadata=True)


@pytest.fixture
def both_refuse():
    def check(source, **options):
        """The message, after checking that it is the same with and without streaming."""
        messages = set()
        for stream in (False, True):
            with pytest.raises(ea.InputError) as refusal:
                ea.analyze_file(source, stream=stream, **options)
            messages.add(str(refusal.value))
        assert len(messages) == 1, messages
        return messages.pop()

    return check


@pytest.fixture
def passes():
    """The labels of the passes that are made over text files."""
    labels = []

    class Counting(reader.TextSource):
        def map_datasets(self, work, label, columns=None, /):
            labels.append(label)
            return super().map_datasets(work, label, columns)

    place = FORMATS.index(TEXT)
    FORMATS[place] = replace(TEXT, stream=Counting)
    yield labels
    FORMATS[place] = TEXT
