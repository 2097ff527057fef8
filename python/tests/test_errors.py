"""Errors and warnings are Python's own, and speak of keywords."""

import io
import pickle
import re
import subprocess
import sys
import warnings

import pyarrow as pa
import pytest

import pyewah


def test_each_error_is_also_the_builtin_that_fits_and_pickles(shop, tmp_path):
    (tmp_path / "cut.ewi").write_text("not an index")
    for call, ours, builtin in [
        (lambda: shop.select("age >"), pyewah.QueryError, ValueError),
        (lambda: shop.select(7), pyewah.ArgumentTypeError, TypeError),
        (lambda: shop.select("(" * 999), pyewah.LimitError, OverflowError),
        (lambda: shop.select().ids()["none"], pyewah.QueryError, KeyError),
        (lambda: pyewah.build(pa.table({"user": [1, None]}), id="user"), pyewah.DataError, ValueError),
        (lambda: pyewah.open(tmp_path / "cut.ewi"), pyewah.DamagedFileError, ValueError),
        (lambda: pyewah.open(tmp_path / "none.ewi"), pyewah.NotFoundError, FileNotFoundError),
        (lambda: pyewah.open(tmp_path), pyewah.NotFoundError, FileNotFoundError),
        (lambda: pyewah.build(tmp_path / "none.csv"), pyewah.NotFoundError, FileNotFoundError),
        (lambda: pyewah.Filter.open(tmp_path / "none.ewf"), pyewah.NotFoundError, FileNotFoundError),
        (lambda: pyewah.Bitmap().remove(1), pyewah.Error, KeyError),
    ]:
        with pytest.raises(ours) as caught:
            call()
        copy = pickle.loads(pickle.dumps(caught.value))
        assert isinstance(copy, builtin) and (type(copy), str(copy)) == (caught.type, str(caught.value))


def test_no_message_about_awkward_files_names_a_flag_or_a_rust_method(root):
    messages = []
    for path in (root / "tests/cases").iterdir():
        for options in [{}, {"id": "id"}, {"id": "email"}]:
            with warnings.catch_warnings(record=True, action="always") as caught:
                try:
                    pyewah.build(path, **options)
                except pyewah.Error as error:
                    messages.append(str(error))
            messages += [str(it.message) for it in caught if it.category is pyewah.DataWarning]
    assert not [message for message in messages if re.search(r"--[a-z]|Options::|Reader::", message)]
    keywords = set(re.findall(r"\b(\w+)=", "\n".join(messages)))
    assert len(keywords) > 2 and keywords <= set(pyewah.InputOptions.__annotations__)


def test_every_input_flag_of_the_command_is_a_keyword():
    text = subprocess.check_output([sys.executable, "-m", "pyewah", "build", "--help"], text=True)
    section = re.search(r"(?ms)^Input options.*?(?=^\S)", text)[0]
    flags = {flag.replace("-", "_") for flag in re.findall(r"(?m)^ {2,6}--([a-z-]+)", section)}
    assert flags == set(pyewah.InputOptions.__annotations__)
    for keyword in flags:
        with pytest.raises(pyewah.ArgumentTypeError, match=f"{keyword}="):
            pyewah.build(io.StringIO("a\n1\n"), **{keyword: object()})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tag": "a"}, "no keyword tag=; try tags="),
        ({"type": {"a": "text"}}, "type="),
        ({"time_zone": "Mars"}, "time_zone="),
        ({"id": "a", "row_numbers": True}, "exclude each other"),
        ({"header": False}, "no_header=True"),
        ({"memory": "1G"}, "needs output="),
        ({"parts": 0}, "parts="),
        ({"schema": {"id": 7}}, "not a schema"),
    ],
)
def test_a_wrong_keyword_is_named(options, message):
    with pytest.raises(pyewah.Error, match=message):
        pyewah.build(pa.table({"a": [1]}), **options)


def test_a_warning_about_data_points_at_the_caller():
    with pytest.warns(pyewah.DataWarning, match="without an id|no id") as caught:
        index = pyewah.build(pa.table({"user": [1, None]}), id="user", skip_missing_ids=True)
    assert len(index) == 1 and caught[0].filename == __file__


def test_a_range_of_ids_gets_advice_that_works():
    index = pyewah.build(pa.table({"user": [1, 2, 10], "copy": [1, 2, 10]}), id="user")
    with pytest.raises(pyewah.QueryError, match="copy them into another column") as caught:
        index.select("user < 5")
    assert "type=" not in str(caught.value) and len(index.select("copy < 5")) == 2


@pytest.mark.parametrize("events", [None, "at"])
def test_only_a_column_that_can_stay_text_is_offered_that(tmp_path, events):
    (tmp_path / "log.csv").write_text("user,at\n1,01/02/2026\n")
    with pytest.raises(pyewah.DataError, match="is ambiguous") as caught:
        pyewah.build(tmp_path / "log.csv", id="user", events=events)
    assert ("keep it as text" in str(caught.value)) == (events is None)
