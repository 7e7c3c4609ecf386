"""Saved models: a zip archive of ``model.json`` and NumPy arrays. Loading one runs no code from the file."""

import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.analysis.model import Model
from eigenatlas.analysis.registry import COMPONENTS
from eigenatlas.analysis.steps.registry import STORED_STEPS
from eigenatlas.errors import InputError
from eigenatlas.io.atomic import PathLike, replacing
from eigenatlas.notes import Setting
from eigenatlas.phrases import listed
from eigenatlas.storage.upgrades import UPGRADES, upgraded

FORMAT = "eigenatlas-model"
FORMAT_VERSION = len(UPGRADES) + 1
MANIFEST = "model.json"
MOST_UNPACKED_BYTES = 4 * 2**30


def kinds() -> dict[str, str]:
    """The only classes that a file can ask for. Their names are part of the format; their modules may move."""
    stored = [
        "eigenatlas.analysis.model:Model",
        "eigenatlas.pca:FAMD",
        "eigenatlas.pca.balance:Balance",
        "eigenatlas.linalg.solvers:Divisors",
        "eigenatlas.linalg.null_eigenvalues:Dimensions",
        *STORED_STEPS,
        *(method.stores for method in COMPONENTS.methods),
        *(finding.stores for finding in COMPONENTS.findings if finding.stores),
    ]
    return {place.partition(":")[2]: place for place in stored}


def _kind_of(value: Any) -> str | None:
    """The name that a value is stored under. A subclass is not stored, since it would come back as its base."""
    name = type(value).__name__
    return name if name in kinds() and resolve_name(kinds()[name]) is type(value) else None


class _NewerFileError(InputError):
    """The file is whole, but needs a later release."""


def save(fitted: Any, path: PathLike) -> None:
    """Store a fit so that `load` or ``eigenatlas apply`` can score other rows with it.

    >>> import tempfile
    >>> from eigenatlas import PCA
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(PCA(1).fit([[1.0, 2], [2, 1], [4, 5]]), f"{folder}/fit.model")
    ...     load(f"{folder}/fit.model").n_components_
    1

    Args:
        fitted: A fitted estimator, a `Model`, or an `Analysis`, whose model is stored.
        path: The file to write. An earlier one is replaced only when the new one is complete.
    """
    fitted = getattr(fitted, "model", fitted)
    for part in (*fitted.steps, fitted.estimator) if isinstance(fitted, Model) else (fitted,):
        if _kind_of(part) is None:
            raise InputError(
                f"A {type(part).__name__} cannot be saved. These can: {listed(kinds(), limit=None)}."
            )
    arrays: list[Any] = []
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "written_by": f"eigenatlas {version('eigenatlas')}",
        "content": _encode(fitted, arrays),
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        # ZipInfo's fixed date makes the same fit give the same bytes.
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1, allow_nan=False))
        for number, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: PathLike) -> Any:
    """Open what `save` or ``eigenatlas fit`` stored.

    >>> import tempfile
    >>> from eigenatlas import PCA
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(PCA(1).fit([[1.0, 2], [2, 1], [4, 5]]), f"{folder}/fit.model")
    ...     load(f"{folder}/fit.model").n_components_
    1

    Args:
        path: The file.

    Returns:
        An estimator as itself, and an analysis as its `Model`. Either has ``project(table)``, which finds its
        columns by name.
    """
    file = Path(path).expanduser()
    if not file.is_file():
        raise InputError(
            f"There is no model file {path}. A fit saves one with ", Setting("model", "FILE"), "."
        )
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MOST_UNPACKED_BYTES // 2**30} GiB")
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError("it is in another format")
            if manifest["version"] > FORMAT_VERSION:
                raise _NewerFileError(
                    f"format version {manifest['version']}, and this release reads {FORMAT_VERSION}"
                )
            fitted = _decode(upgraded(manifest["content"], manifest["version"]), archive)
        _check_shapes(fitted)
    except _NewerFileError as reason:
        raise InputError(
            f"{path} was saved by a newer eigenatlas: it has {reason}. Upgrade to open it."
        ) from None
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError),
        *(LookupError, TypeError, ValueError, AttributeError),
    ) as error:
        raise InputError(
            f"{path} is not an eigenatlas model, or is damaged ({str(error).strip(chr(34))}). "
            "Restore it from a copy, or save the fit again."
        ) from error
    return fitted


def _encode(value: Any, arrays: list[Any]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, pd.Period):
        return {"period": [value.start_time.isoformat(), value.freqstr]}
    if isinstance(value, date):
        return {"time" if isinstance(value, datetime) else "date": value.isoformat()}
    if isinstance(value, pd.Series):
        value = value.tolist()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        arrays.append(value)
        return {"array": f"{len(arrays) - 1}.npy"}
    for tag, kind in (("texts", np.ndarray), ("labels", pd.Index), ("tuple", tuple), ("list", list)):
        if isinstance(value, kind):
            items = [_encode(item, arrays) for item in value]
            return items if tag == "list" else {tag: items}
    if isinstance(value, Mapping):
        return {"mapping": [_encode(list(pair), arrays) for pair in value.items()]}
    if _kind_of(value) is None:
        raise InputError(
            f"{value!r} cannot be saved in a model. Column names must be text, numbers or dates."
        )
    options, state = _parts(value)
    return {
        "kind": type(value).__name__,
        "options": {name: _encode(item, arrays) for name, item in options.items()},
        "state": {name: _encode(item, arrays) for name, item in state.items()},
    }


def _parts(fitted: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the constructor takes, and what fitting added."""
    if is_dataclass(fitted):
        return {field.name: getattr(fitted, field.name) for field in fields(fitted)}, {}
    if not all(hasattr(fitted, name) for name in fitted.stored_attributes):
        raise InputError(f"This {type(fitted).__name__} is not fitted yet. Call fit before saving it.")
    options = fitted.get_params(deep=False)
    if "seed" in options and hasattr(fitted, "seed_"):
        # None or a generator is stored as the whole number that the fit drew from it.
        options["seed"] = fitted.seed_
    return options, {name: getattr(fitted, name) for name in fitted.stored_attributes}


def _decode(stored: Any, archive: zipfile.ZipFile) -> Any:
    match stored:
        case list():
            return [_decode(item, archive) for item in stored]
        case {"number": text}:
            return float(text)
        case {"period": [start, frequency]}:
            return pd.Period(start, frequency)
        case {"time": text}:
            return pd.Timestamp(text)
        case {"date": text}:
            return date.fromisoformat(text)
        case {"array": name}:
            with archive.open(name) as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
                # The checksum is verified on reaching the end of a member.
                member.read()
            return array
        case {"texts": items}:
            return np.array(_decode(items, archive), dtype=object)
        case {"labels": items}:
            return pd.Index(_decode(items, archive))
        case {"tuple": items}:
            return tuple(_decode(items, archive))
        case {"mapping": pairs}:
            return dict(_decode(pairs, archive))
        case {"kind": kind, "options": options, "state": state}:
            return _rebuild(
                kind, *({key: _decode(part[key], archive) for key in part} for part in (options, state))
            )
        case dict():
            raise ValueError("it holds a value of an unknown type")
    return stored


def _rebuild(kind: str, options: dict[str, Any], state: dict[str, Any]) -> Any:
    if kind not in kinds():
        raise _NewerFileError(f"a part of kind {kind!r}, which this release does not know")
    fitted = resolve_name(kinds()[kind])(**options)
    for name in getattr(fitted, "stored_attributes", ()):
        # An attribute that older files lack has its value for them on the class.
        setattr(fitted, name, state[name] if name in state else getattr(type(fitted), name))
    return fitted


def _check_shapes(fitted: Any) -> None:
    """An edited manifest passes the checksums, but its parts rarely still fit together."""
    estimator = fitted.estimator if isinstance(fitted, Model) else fitted
    if hasattr(estimator, "components_") and estimator.loadings_.shape[0] != len(estimator.mean_):
        raise ValueError("its arrays differ in size")
