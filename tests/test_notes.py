import copy
import json
import pickle

import pytest

import eigenatlas as ea
from eigenatlas.errors import errors_worded
from eigenatlas.notes import Note, Setting, caution, cautions, joined, shareable, worded


@pytest.mark.parametrize(
    ("setting", "keyword", "flag"),
    [
        (Setting("gaps"), "gaps=", "--gaps"),
        (Setting("last_row", 7), "last_row=7", "--last-row 7"),
        (Setting("scale", False), "scale=False", "--no-scale"),
        (Setting("log", True), "log=True", "--log"),
        (Setting("correction", None), "correction=None", "--correction none"),
        (Setting("per", "all; people"), 'per="all; people"', "--per 'all; people'"),
    ],
)
def test_a_setting_is_spelt_as_its_user_would_type_it(setting, keyword, flag):
    assert (setting.as_keyword(), setting.as_flag()) == (keyword, flag)


def test_a_note_keeps_its_settings_inside_others_and_on_its_way_to_a_worker():
    inner = caution("{name} is odd. ", Setting("components", argument="n_components"), " keeps more.")
    for note in (pickle.loads(pickle.dumps(inner)), copy.deepcopy(inner)):
        assert note == inner and cautions(["plain", Note("routine"), note]) == [inner]
        assert (
            worded(joined(["First.", note]), Setting.as_flag)
            == "First. {name} is odd. --components keeps more."
        )
    assert json.loads(json.dumps(inner)) == "{name} is odd. n_components= keeps more."


def test_an_error_is_worded_for_the_call_that_the_user_made():
    error = pickle.loads(
        pickle.dumps(ea.InputError("Lower ", Setting("components", argument="n_components")))
    )
    assert str(error) == "Lower n_components="
    with pytest.raises(ea.InputError, match=r"^Lower components=$"), errors_worded(Setting.as_keyword):
        raise error
    assert worded(error.note, Setting.as_flag) == "Lower --components"


def test_a_report_gets_the_wording_without_cells():
    assert shareable(Note("'x' in row 3", shareable="a few cells")) == "a few cells"
    assert shareable("plain") == "plain"
