import json
import logging.config

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from m269_grader.course import files
from m269_grader.course.errors import Unreadable
from m269_grader.demo.students import saved
from m269_grader.intake.reading import read
from tests.helpers import MATERIALS

WHOLE = saved(MATERIALS["iocane"].notebook)
TEXT = '{"cells": [{"cell_type": "code", "source": ["# café €\\r\\n", "x = 1"]}]}'
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["code", "a", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["nbgrader", "grade_id", "points", "image/png"]), inner)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_accents_survive_any_encoding(encoding):
    reading = read("work.ipynb", TEXT.encode(encoding))
    assert reading.notebook["cells"][0]["source"] == "# café €\nx = 1"
    assert bool(reading.notes) == (encoding != "utf-8")


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("\ufeff", f"utf-{kind}") for kind in ("8", "16-le", "16-be", "32-le", "32-be")]
    + [("", each) for each in ("utf-8", "utf-16-le", "utf-16-be", "cp1252", "latin-1")],
)
@settings(max_examples=20)
@given(st.lists(st.sampled_from(["José", "Ñuñez", "Øre", "½°", "\xa0", "x"]), min_size=1))
def test_text_is_read_exactly_and_can_be_written_back(mark, encoding, names):
    extra = {"cp1252": "“€”", "latin-1": "\x81"}.get(encoding, "学生😀")
    text = f"{mark}Name,Grade\n{' '.join(names)} {extra},1\n"
    found, spelled = files.decode(text.encode(encoding))
    assert found == text and found.encode(spelled) == text.encode(encoding)


@pytest.mark.parametrize("text", ["é", "Zoë,1\n", "Name\nJosé", "5€"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_one_accent_in_a_short_file_is_enough(text, encoding):
    found, spelled = files.decode(text.encode(encoding))
    assert found.lstrip("\ufeff") == text and found.encode(spelled) == text.encode(encoding)


def test_a_file_that_is_only_a_byte_order_mark_gives_no_warning(caplog):
    logging.config.dictConfig({"version": 1, "disable_existing_loggers": False})  # as nbgrader does
    assert files.decode(b"\xef\xbb\xbf") == ("\ufeff", "utf-8") and not caplog.records


def test_a_file_in_two_encodings_is_written_back_as_it_was():
    text, encoding = files.decode(data := b"\xef\xbb\xbfa,\xe9\n")
    assert text.encode(encoding) == data


def test_a_version_3_notebook_is_read():
    old = {"worksheets": [{"cells": [{"cell_type": "code", "input": ["x = 1"]}]}], "nbformat": 3}
    assert read("old.ipynb", json.dumps(old).encode()).notebook["cells"][0]["source"] == "x = 1"


def test_a_syntax_error_in_a_script_spoils_only_its_own_function():
    script = b"def a():\n    return 1\n\ndef b(:\n    pass\n\ndef c():\n    x = 1\n\n    return x\n"
    cells = [cell["source"] for cell in read("work.py", script).notebook["cells"]]
    assert cells == [
        "def a():\n    return 1",
        "def b(:\n    pass",
        "def c():\n    x = 1\n\n    return x",
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \n", "is empty"),
        (b"%PDF-1.7\n", "is a PDF"),
        (b"<!DOCTYPE html><pre>\ndef play_batch(): pass", "is an HTML page"),
        (b'{"cells": [],}', "damaged at line 1"),
        (b'{"a": 1}', "doesn't have a notebook's cells"),
        (b'{"cells": [\n<<<<<<< HEAD\n], "metadata": {}}', "damaged at line 2"),
        (b'{"a":' * 100_000, "damaged"),
        (b"see attached", "neither a notebook nor Python"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_notebook_is_refused_with_its_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read("work.ipynb", data)


@given(st.integers(1, len(WHOLE) - 1))
def test_a_file_cut_anywhere_is_said_to_be_cut_short(size):
    with pytest.raises(Unreadable, match="was cut short"):
        read("work.ipynb", WHOLE[:size])


@given(st.binary(max_size=300))
def test_random_bytes_are_refused(data):
    with pytest.raises(Unreadable):
        read("work.ipynb", data)


@given(
    st.fixed_dictionaries(dict.fromkeys(["cell_type", "source", "metadata", "attachments"], JSON))
)
def test_any_cell_is_refused_or_made_valid(cell):
    try:
        found = read("work.ipynb", json.dumps({"cells": [cell]}).encode()).notebook
    except Unreadable as cause:
        assert "notebook's cells" in str(cause)
    else:
        nbformat.validate(found)
