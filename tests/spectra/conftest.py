import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def curves():
    """Makes spectra of a few broad peaks under any column names."""

    def make(names, rows=30, noise=1e-3):
        random = np.random.default_rng(0)
        x = np.linspace(0, 1, len(names))
        peaks = np.exp(-0.5 * ((x - np.array([[0.2], [0.5], [0.75]])) / 0.07) ** 2)
        values = random.uniform(0.5, 1.5, (rows, 3)) @ peaks + random.normal(0.2, noise, (rows, len(x)))
        return pd.DataFrame(values, columns=list(names))

    return make


@pytest.fixture(scope="session")
def two_headers(curves):
    """The text of spectra under an uneven axis in nm, and beneath it an even one in cm-1."""
    wavenumbers = np.arange(4000, 9000, 25)
    table = curves((1e7 / wavenumbers).round(2))
    table.loc[-1] = wavenumbers
    names = pd.Index(["Wavenumber (cm-1)", *(f"jar {row}" for row in range(30))], name="Wavelength (nm)")
    return table.sort_index().set_axis(names).to_csv()


@pytest.fixture(scope="session")
def upright(curves):
    """One spectrum in each column, after a row counter and uneven wavelengths."""
    table = curves(range(120), rows=200).T.rename(columns=str)
    table.insert(0, "Wavelength (nm)", (1e7 / np.linspace(10_500, 6_000, 120)).round(2))
    return table.reset_index(names="Unnamed: 0")


@pytest.fixture(scope="session")
def milk(data):
    return pd.read_csv(data / "milk.csv")


@pytest.fixture(scope="session")
def honey(data):
    return pd.read_csv(data / "Honey2021.csv", sep=";")
