"""A file that points to others is read only if they are local. Each address here is the test's own listener."""

import socket

import pytest
from numpy.testing import assert_array_equal

import eigenatlas as ea


@pytest.fixture
def address(monkeypatch):
    """Where a loopback socket listens. The test fails if anything connects."""
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def vrt(source, tag="SourceFilename"):
    band = '<VRTRasterBand dataType="UInt16" band="{0}"><SimpleSource><{1} relativeToVRT="1">{2}</{1}><SourceBand>{0}</SourceBand></SimpleSource></VRTRasterBand>'  # noqa: E501
    bands = "".join(band.format(number, tag, source) for number in (1, 2))
    return f'<VRTDataset rasterXSize="38" rasterYSize="45">{bands}</VRTDataset>'


def service(address):
    return f'<GDAL_WMS><Service name="TiledWMS"><ServerUrl>{address}/?</ServerUrl><TiledGroupName>a</TiledGroupName></Service></GDAL_WMS>'  # noqa: E501


def test_local_sources_are_read_and_never_overwritten(cube, save, tmp_path, run):
    save("parts/a.tif", cube)
    (tmp_path / "parts" / "inner.vrt").write_text(vrt("a.tif"))
    (tmp_path / "outer.vrt").write_text(vrt("parts/inner.vrt"))
    assert_array_equal(ea.read(tmp_path / "outer.vrt"), cube[:2].reshape(2, -1).T)
    assert run("fit outer.vrt --scores parts/a.tif").refused("is an input")


@pytest.mark.parametrize("tag", ["SourceFilename", "sourcefilename"])
@pytest.mark.parametrize("form", ["{}/a.tif", "/vsicurl/{}/a.tif", 'NETCDF:"{}/a.nc":v', "vrt://{}/a.tif"])
def test_an_address_is_refused_also_behind_another_file(address, tmp_path, run, form, tag):
    (tmp_path / "inner.tif").write_text(vrt(form.format(address), tag))
    (tmp_path / "outer.vrt").write_text(vrt("inner.tif"))
    for name in ("inner.tif", "outer.vrt"):
        assert run(f"fit {name}").refused("Only local files")


def test_a_local_description_of_a_service_is_refused(address, cube, save, tmp_path, run):
    (tmp_path / "service.tif").write_text(service(address))
    (tmp_path / "a.vrt").write_text(vrt("service.tif"))
    assert run("fit service.tif").refused("service.tif")
    assert run("fit a.vrt").refused("Only local files")
    save("b.tif", cube)
    (tmp_path / "b.tif.msk").write_text(service(address))
    assert run("fit b.tif").refused("Only local files")


def test_overviews_elsewhere_are_refused(address, cube, save, tmp_path, run):
    save("a.tif", cube)
    item = f'<Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{address}/a.tif</MDI></Metadata>'
    (tmp_path / "a.tif.aux.xml").write_text(f"<PAMDataset>{item}</PAMDataset>")
    (tmp_path / "a.vrt").write_text(vrt("a.tif"))
    assert run("fit a.vrt").refused("Only local files")
    assert run("fit a.tif").status == 0


def test_a_file_that_points_to_itself_is_refused(tmp_path, run):
    (tmp_path / "a.vrt").write_text(vrt("a.vrt"))
    assert run("fit a.vrt").refused("without end")
