"""A format from one file: JSON behind a signature."""

import json

import pandas as pd

from eigenatlas.data.dataset import Dataset
from eigenatlas.io.base import Format


def read_toy(file, _options):
    return Dataset(pd.DataFrame(json.loads(file.path.read_text().removeprefix("TOY!"))), notes=("A toy.",))


def write_toy(dataset, output):
    output.draft.write_text("TOY!" + json.dumps(dataset.table.to_dict("list")))
    return ["Wrote a toy."]


TOY = Format(
    name="toy",
    suffixes=(".toy",),
    signature=b"TOY!",
    read=read_toy,
    written_suffixes=(".toy",),
    write=write_toy,
)
