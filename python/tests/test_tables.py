"""Tables as Python's values, as text and as pickles."""

import pickle

import pyarrow as pa
import pytest

import pyewah


def test_a_table_is_readable():
    frame = pa.table({"city": ["北京", "Oslo", None], "score": [1 / 3, 20.0, None]})
    assert repr(pyewah.build(frame).select().rows()).splitlines() == [
        "id  city     score",
        " 1  北京  0.333333",
        " 2  Oslo        20",
        " 3",
        "(3 rows)",
    ]


def test_text_stays_text_on_a_terminal_and_in_a_notebook():
    rows = pyewah.build(pa.table({"<b>": ["<script>", "a\x1b[2J\nb", "x" * 10_000]})).select().rows()
    assert "a\\x1b[2J\\nb" in repr(rows) and len(repr(rows)) < 300
    page = rows._repr_html_()
    assert "&lt;script&gt;" in page and "&lt;b&gt;" in page and "<script>" not in page and "<b>" not in page


def test_a_table_of_many_batches_is_cut_for_display_and_whole_otherwise():
    audience = pyewah.build(pa.table({"n": range(70_000)})).select()
    rows = pickle.loads(pickle.dumps(audience.rows()))
    assert repr(rows).endswith("(20 of 70,000 rows)")
    assert rows["n"] == [row["n"] for row in rows] == list(range(70_000))
    assert list(pickle.loads(pickle.dumps(audience.ids(limit=2)))) == [1, 2]


def test_ids_are_taken_by_position_as_from_a_list():
    listed = [7, -3, 5, 1]
    ids = pyewah.build(pa.table({"user": listed}), id="user").select().ids()
    for key in [0, -1, slice(1, 3), slice(3, 1), slice(9, None), slice(None, None, -2)]:
        assert ids[key] == listed[key]
    assert ids["user"] == pa.array(ids).to_pylist() == listed
    with pytest.raises(IndexError):
        ids[4]
