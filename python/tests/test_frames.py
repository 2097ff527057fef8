"""Frames go in, and come back equal."""

import io
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

import pyewah

OSLO = ZoneInfo("Europe/Oslo")
TABLE = pa.table(
    {
        "user": [-(2**63), 7, 2**63 - 1],
        "city": pa.array(["Oslo", None, "007"]).dictionary_encode(),
        "age": pa.array([31, None, 2**53 + 1]),
        "vip": [True, None, False],
        "spend": pa.array([Decimal("1.10"), Decimal("-0.05"), None], pa.decimal128(9, 2)),
        "score": [0.1, float("inf"), None],
        "joined": [date(1969, 12, 31), None, date(2026, 3, 1)],
        "seen": [datetime(2026, 3, 29, 1, 59, 59, 123456, OSLO), datetime(2026, 7, 1, tzinfo=OSLO), None],
        "likes": [["a", "b, c"], None, ["NULL"]],
    }
)


def as_pandas(table):
    return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}.get)


FORMS = {
    "pyarrow": lambda table: table,
    "batch": lambda table: table.to_batches()[0],
    "reader": lambda table: table.to_reader(max_chunksize=1),
    "struct": lambda table: table.to_struct_array().chunk(0),
    "pandas": as_pandas,
    "pandas-arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas-index": lambda table: as_pandas(table).set_index("user"),
    "polars": pl.DataFrame,
    "polars-lazy": lambda table: pl.DataFrame(table).lazy(),
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
    "list": lambda table: [table.slice(0, 1), pl.DataFrame(table.slice(1))],
    "iterator": lambda table: (table.slice(row, 1) for row in range(len(table))),
}


@pytest.mark.parametrize("parts", [None, 2])
@pytest.mark.parametrize("form", FORMS)
def test_every_type_comes_back_equal(form, parts):
    index = pyewah.build(FORMS[form](TABLE), id="user", time_zone=OSLO, parts=parts)
    rows = index.select().rows(by="@id")
    expected = sorted(TABLE.to_pylist(), key=lambda row: (row["user"] < 0, row["user"]))
    assert rows.to_arrow().to_pylist() == list(rows) == expected
    assert rows.to_arrow()["seen"].type == pa.timestamp("us", "Europe/Oslo")
    assert pyewah.build(rows, schema=index.schema()).select().rows().to_arrow() == rows.to_arrow()


def test_each_library_takes_the_rows_more_than_once():
    rows = pyewah.build(TABLE, id="user", time_zone=OSLO).select().rows()
    expected = as_pandas(TABLE).astype({"user": "int64", "city": "str"})
    pd.testing.assert_frame_equal(rows.to_pandas(), expected)
    assert_frame_equal(rows.to_polars(), pl.DataFrame(TABLE).cast({"city": pl.String, "spend": pl.Decimal(38, 2)}))
    assert duckdb.sql("SELECT sum(spend), count(city) FROM rows").fetchall() == [(Decimal("1.05"), 2)]
    assert pa.table(rows) == pa.table(rows) and len(rows) == 3


NARROW = """
    SELECT user::INT AS user, plan::ENUM('pro', 'free') AS plan, age::TINYINT AS age, fee::DECIMAL(5, 2) AS fee,
        score::FLOAT AS score, seen::TIMESTAMPTZ AS seen, floors::SMALLINT[] AS floors
    FROM (VALUES
        (4, 'free', NULL, 1.5, 0.1, '2026-11-01 05:30:00Z', [-1, 2]),
        (-3, NULL, 31, NULL, NULL, '2026-11-01 06:30:00Z', NULL),
        (0, 'pro', -7, -0.05, 2.5, NULL, [300])
    ) AS people(user, plan, age, fee, score, seen, floors)
"""


def test_a_cast_gives_each_library_its_own_frame_back():
    def back(frame):
        return pyewah.build(frame, id="user").select().rows()

    db = duckdb.connect()
    db.execute("SET TimeZone = 'America/New_York'")
    db.execute(f"CREATE TABLE people AS {NARROW}")
    db.register("rows", back(db.table("people")))
    db.execute("CREATE TABLE again AS FROM people LIMIT 0; INSERT INTO again FROM rows")
    table = pa.table(db.table("people"))
    assert pa.table(db.table("again")) == table

    assert back(table).to_arrow().cast(table.schema).to_pylist() == table.to_pylist()
    frame = pl.DataFrame(table).cast({"plan": pl.Enum(["pro", "free"])})
    assert_frame_equal(back(frame).to_polars().cast(frame.schema), frame)
    frame = table.to_pandas().astype({"age": "Int8"})
    pd.testing.assert_frame_equal(back(frame).to_pandas().astype(frame.dtypes), frame)


def test_a_list_is_a_set():
    index = pyewah.build(pl.DataFrame({"floors": [[9, 10, 9, None], [], None, [-1]]}))
    assert index.select().rows()["floors"] == [[9, 10], None, None, [-1]]
    assert list(index.select("floors IN ?", [9, -1])) == [1, 4]
    assert list(index.select("floors > 9")) == [1]


def test_durations_of_any_unit_count_microseconds():
    def waits(user, unit):
        return pd.DataFrame({"user": [user], "wait": pd.Series([timedelta(seconds=90)], dtype=f"timedelta64[{unit}]")})

    index = pyewah.build([waits(*each) for each in enumerate(["s", "ms", "us", "ns"])], id="user")
    assert index.select().rows()["wait"] == [90_000_000] * 4


@pytest.mark.parametrize(
    ("ids", "data_type"),
    [([3, 1], pa.int64()), ([-3, 1], pa.int64()), ([2**63, 1], pa.uint64()), (["-03", "1"], pa.string())],
)
@pytest.mark.parametrize("parts", [None, 4])
def test_the_type_of_ids_is_that_of_the_whole_index(ids, data_type, parts):
    index = pyewah.build(pa.table({"user": pa.array(ids, data_type), "n": [0, 1]}), id="user", parts=parts)
    for query, expected in [("n = 0", ids[:1]), ("n = 1", ids[1:]), ("n > 1", [])]:
        audience = index.select(query)
        assert audience.ids().to_arrow() == audience.rows([]).to_arrow()
        assert audience.ids().to_arrow()["user"] == pa.chunked_array([expected], data_type)
        assert list(audience) == list(audience.ids()) == expected


def test_only_the_named_levels_of_a_pandas_index_are_columns():
    frame = pd.DataFrame({"a": [1, 2, 3], "b": ["x", "y", "z"]})

    def columns(frame):
        return pyewah.build(frame).select().rows().columns[1:]

    assert columns(frame.iloc[[2, 0]]) == columns(frame.set_index("a", drop=False)) == ["a", "b"]
    assert columns(frame.set_index("b", append=True)) == ["b", "a"]
    assert list(pyewah.build(frame.rename_axis("row").iloc[1:], id="row").select()) == [1, 2]


def test_a_long_sliced_frame_keeps_its_rows_in_line():
    users = pl.int_range(70_000, eager=True)
    frame = pl.DataFrame({"user": users, "home": pl.DataFrame({"zip": users % 7}).to_struct(), "none": None})
    for data in [frame[5:], frame.to_arrow().slice(5)]:
        index = pyewah.build(data, id="user")
        assert index.select("home.zip = 3").ids().to_list() == list(range(10, 70_000, 7))
    assert [len(batch) for batch in index.select().stream_rows()] == [65_536, 4459]


def test_columns_of_no_type_clear_values_of_any_type():
    index = pyewah.build(TABLE, id="user", time_zone=OSLO)
    cleared = {"user": [2**63 - 1]} | {name: [None] for name in TABLE.column_names[1:]} | {"likes": [[]]}
    for frame in [pl.DataFrame(cleared), pa.table(cleared), pd.DataFrame(cleared)]:
        updated = index.update(frame)
        assert updated.profile(2**63 - 1) == {} and updated.schema() == index.schema()
    assert not index.select(ids=pl.Series([]))


def test_two_results_of_one_duckdb_connection_are_both_read_whole():
    db = duckdb.connect()
    halves = [db.sql(f"SELECT range AS user FROM range({start}, {start + 5000})") for start in (0, 5000)]
    assert len(pyewah.build(halves, id="user")) == 10_000


def test_a_frame_without_rows_keeps_its_columns():
    index = pyewah.build(TABLE.slice(0, 0), id="user")
    assert index.select().rows().to_pandas().columns.tolist() == TABLE.column_names
    assert len(index.update(TABLE, time_zone=OSLO)) == 3


def test_uuids_are_text():
    key = uuid.UUID(int=7)
    index = pyewah.build(pa.table({"user": pa.array([key.bytes], pa.uuid())}), id="user")
    assert key in index.select() and list(index.select()) == [str(key)]


UNSUPPORTED = {
    "interval": lambda: pa.table({"n": [1], "odd": pa.array([(1, 2, 3)], pa.month_day_nano_interval())}),
    "period": lambda: pd.DataFrame({"n": [1], "odd": pd.period_range("2026-01", periods=1, freq="M")}),
    "mixed": lambda: pd.DataFrame({"n": [1, 2], "odd": [1, "a"]}),
    "complex": lambda: pd.DataFrame({"n": [1], "odd": [1j]}),
    "object": lambda: pl.DataFrame({"n": [1], "odd": pl.Series([object()], dtype=pl.Object)}),
    "nested": lambda: pl.DataFrame({"n": [1], "odd": pl.Series([[1]], dtype=pl.List(pl.Int128))}),
    "int128": lambda: pl.DataFrame({"n": [1], "odd": pl.Series([1], dtype=pl.Int128)}),
    "bytes": lambda: pa.table({"n": [1], "odd": [b"\xff"]}),
    "duckdb": lambda: duckdb.connect().sql("SELECT 1 AS n, INTERVAL 1 MONTH AS odd"),
    "opaque": lambda: duckdb.connect(config={"arrow_lossless_conversion": True}).sql("SELECT 1 AS n, 5::INT128 AS odd"),
}


@pytest.mark.parametrize("kind", UNSUPPORTED)
def test_an_unsupported_column_is_named_with_the_way_out(kind):
    with pytest.raises(pyewah.DataError, match=r"(?s)odd.*exclude="):
        pyewah.build(UNSUPPORTED[kind]())
    for way_out in [{"exclude": "odd"}, {"columns": pd.Index(["n"])}]:
        index = pyewah.build(UNSUPPORTED[kind](), **way_out)
        assert len(index.select("n = 1")) == 1
    with pytest.raises(pyewah.DataError, match="odd"):
        pyewah.build(UNSUPPORTED[kind](), columns=iter(["n", "odd"]))


def test_an_update_leaves_out_the_unsupported_column_that_the_build_did():
    frame = pd.DataFrame({"user": [1], "n": [2], "odd": [1j]})
    assert pyewah.build(frame, id="user", exclude="odd").update(frame.assign(n=3)).profile(1) == {"n": 3}


def test_an_opaque_column_of_text_is_text():
    numeric = pa.array(["1.50"]).cast(pa.opaque(pa.string(), "numeric", "PostgreSQL"))
    assert pyewah.build(pa.table({"fee": numeric}), type={"fee": "decimal"}).profile(1) == {"fee": Decimal("1.5")}


def test_a_query_that_fails_after_its_first_batches_builds_nothing():
    def batches():
        yield from TABLE.to_batches()
        raise ConnectionError("the database went away")

    with pytest.raises(pyewah.DataError, match="went away"):
        pyewah.build(pa.RecordBatchReader.from_batches(TABLE.schema, batches()), id="user")


def test_numbers_can_stand_for_missing_values():
    frame = pd.DataFrame({"a": [-1, 999], "b": [-1.0, 2.5]})
    assert pyewah.build(frame, null=-1).profiles([1, 2]) == [{}, {"a": 999, "b": 2.5}]
    assert pyewah.build(frame, null={"a": [-1, 999], "b": 2.5}).profiles([1, 2]) == [{"b": -1}, {}]
    with pytest.raises(pyewah.ArgumentTypeError, match="null="):
        pyewah.build(frame, null={"a": None})


@pytest.mark.parametrize("data", [{"a": [1]}, 7, None, b"a,b", [{"a": 1}], iter([7]), pa.array([1])])
def test_what_is_no_table_is_refused(data):
    with pytest.raises(pyewah.ArgumentTypeError, match="frame"):
        pyewah.build(data)


def test_an_exception_of_the_data_is_raised_as_it_is():
    def frames():
        yield TABLE
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        pyewah.build(frames(), id="user", time_zone=OSLO)
    with pytest.raises(pyewah.DataError, match="`age` is not as in the first batch"):
        pyewah.build(iter([TABLE.select(["user"]), TABLE.select(["age"])]))


def test_options_apply_to_frames_as_to_files(tmp_path):
    frame = pd.DataFrame({"user": [1, 2], "zip": [10115, -1], "day": ["01/02/2026", "?"], "likes": ["a/b", "c"]})
    frame.to_csv(tmp_path / "people.csv", index=False)
    options = {"type": {"zip": "category", "day": "date"}, "date_format": "%d/%m/%Y", "list_separator": "/"}
    options |= {"id": "user", "null": {"zip": "-1", "day": ["?"]}, "tags": ["likes"]}
    for data in [frame, tmp_path / "people.csv", tmp_path.glob("*.csv"), io.StringIO(frame.to_csv(index=False))]:
        index = pyewah.build(data, **options)
        assert index.profiles([1, 2, 3]) == [
            {"zip": "10115", "day": date(2026, 2, 1), "likes": ["a", "b"]},
            {"likes": ["c"]},
            None,
        ]


def test_times_without_a_zone_are_read_in_that_of_the_index():
    noon = datetime(2026, 7, 1, 12)
    index = pyewah.build(pd.DataFrame({"seen": [noon]}), time_zone="Europe/Oslo")
    assert index.select().rows()["seen"] == [noon.replace(tzinfo=UTC) - timedelta(hours=2)]
    for same in [noon, pd.Timestamp(noon), noon.replace(tzinfo=OSLO), pd.Timestamp(noon).as_unit("ns").to_numpy()]:
        assert len(index.select("seen = ?", same)) == 1
    for column in [pl.Series([noon]), pd.Series([noon]), pd.Series([noon]).dt.tz_localize(OSLO)]:
        assert len(index.select("seen IN ?", column)) == 1


@pytest.mark.parametrize("zone", ["Europe/Oslo", "America/New_York", "Asia/Kathmandu"])
@pytest.mark.parametrize("utc", ["2026-02-28T23:30Z", "2026-07-01T01:30Z", "2026-10-25T00:30Z", "2026-10-25T01:30Z"])
def test_times_as_objects_show_the_clock_of_the_zone(zone, utc):
    time = datetime.fromisoformat(utc)
    frame = pa.table({"user": [1], "seen": [time]})
    index = pyewah.build(frame, id="user", time_zone=zone).update(frame, events="seen")
    everyone = index.select()
    found = [everyone.rows()["seen"][0], index.profile(1)["seen"], everyone.stats("seen")["max"]]
    found += [*everyone.summary("seen")["range"], *index.log_summary()["span"]]
    assert {it.isoformat() for it in found} == {time.astimezone(ZoneInfo(zone)).isoformat()}
    assert len(index.select("seen = ?", found[0].date())) == 1


def test_a_clock_past_the_last_year_keeps_its_instant():
    last = datetime(9999, 12, 31, 23, tzinfo=UTC)
    index = pyewah.build(pa.table({"user": [1], "seen": [last]}), id="user", time_zone="Asia/Tokyo")
    assert index.profile(1)["seen"] == last
