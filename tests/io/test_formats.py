"""A new format is one `Format` in the registry."""

import gzip
import zipfile

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import eigenatlas as ea
from eigenatlas.io.formats import FORMATS
from tests.seams.toy_format import TOY


@pytest.fixture
def toy(towns, tmp_path):
    FORMATS.append(TOY)
    assert ea.write(towns, tmp_path / "towns.toy") == ["Wrote a toy."]
    yield tmp_path / "towns.toy"
    FORMATS.remove(TOY)


def test_it_is_read_under_any_name_and_from_archives(toy, towns, tmp_path, read_text):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(toy, "data/towns.toy")
        archive.writestr("readme.txt", "Hello")
    for table in (ea.read(toy), read_text(gzip.compress(toy.read_bytes())), ea.read(tmp_path / "all.zip")):
        assert_frame_equal(table, towns)
        assert table.attrs["notes"] == ["A toy."]


def test_it_is_analysed_and_takes_the_scores(toy, tmp_path):
    analysis = ea.analyze_file(toy, scores=tmp_path / "scores.toy", resamples=0)
    np.testing.assert_allclose(ea.read(tmp_path / "scores.toy").PC1, analysis.scores.PC1)


def test_what_it_lacks_is_refused(toy, read_text):
    with pytest.raises(ea.InputError, match=r"sheet= does not apply to towns\.toy, a toy file"):
        ea.read(toy, sheet=1)
    with pytest.raises(ea.InputError, match="cannot be streamed"):
        ea.analyze_file(toy, stream=True)
    with pytest.raises(ea.InputError, match="not a toy file, although it is named like one"):
        read_text("a,b\n1,2\n", "false.toy")
