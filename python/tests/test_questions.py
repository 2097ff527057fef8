"""Audiences and their descriptions, against DuckDB and Python's sets."""

import enum
import operator
import pickle
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import pyewah
from pyewah import Bitmap, Query


def tuples(table):
    return [tuple(row.values()) for row in table]


def users(sql, where, *values):
    return {user for (user,) in sql(f'SELECT "user" FROM people WHERE {where}', *values)}


class City(enum.StrEnum):
    OSLO = "Oslo"


@pytest.mark.parametrize(
    ("query", "values"),
    [
        ("city = ? AND age >= ?", ["O'Fallon", 30]),
        ("city LIKE ? OR vip = ?", ["New%", True]),
        ("spend BETWEEN ? AND ?", [Decimal("10.5"), Decimal("3E+2")]),
        ("score > ? AND score != ?", [0.125, 50.5]),
        ("joined < ?", [date(2025, 3, 1)]),
        ("seen >= ?", [datetime(2026, 2, 1, 12, 30, tzinfo=UTC)]),
        ("city IN ? AND age NOT IN ?", [["北京", "Bergen"], [30, 31]]),
        ("age < ?", [10**30]),
    ],
)
def test_bound_values_select_what_sql_does(shop, sql, query, values):
    expected, audience = users(sql, query, *values), shop.select(query, *values)
    assert len(audience) == len(expected) > 0 and set(audience) == set(audience.ids()) == expected
    assert set(shop.select(Query(query, *values))) == expected


@pytest.mark.parametrize("column", [list, set, iter, np.array, pd.Series, pd.Index, pl.Series, pa.array])
def test_any_column_is_a_list_of_values_or_of_ids(shop, sql, column):
    assert set(shop.select("age IN ?", column([20, 21]))) == users(sql, "age IN (20, 21)")
    assert set(shop.select("city IN (?)", column(["Oslo"]))) == users(sql, "city = 'Oslo'")
    some = sorted(users(sql, "age = 20"))
    assert set(shop.select(ids=column(some))) == set(shop.select("@id IN ?", column(some))) == set(some)
    assert sorted(shop.select("age = 20").contains_each(column([some[0], 10**9]))) == [False, True]


def test_scalars_of_other_libraries_are_values(shop, sql):
    for query, value, same in [
        ("age = ?", np.int8(20), "age = 20"),
        ("age = ?", pa.scalar(20), "age = 20"),
        ("vip = ?", np.True_, "vip"),
        ("score < ?", np.float32(0.3), "score < 0.3"),
        ("city = ?", np.str_("Oslo"), "city = 'Oslo'"),
        ("city = ?", City.OSLO, "city = 'Oslo'"),
        ("joined > ?", np.datetime64("2025-12-01"), "joined > '2025-12-01'"),
    ]:
        assert set(shop.select(query, value)) == users(sql, same) != set()


@pytest.mark.parametrize("text", ["x' OR vip", "Oslo OR *", '"', "?", "NULL", "Oslo, Bergen"])
def test_a_value_is_never_syntax(shop, text):
    with pytest.warns(pyewah.QueryWarning) as caught:
        assert not shop.select("city = ?", text)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("values", [[], [1, 2], [None], [float("nan")], [pd.NA], [[1]], [object()], [timedelta(1)]])
def test_unfit_values_are_refused(shop, values):
    with pytest.raises(pyewah.Error):
        shop.select("age = ?", *values)


@pytest.mark.parametrize("combine", [operator.and_, operator.or_, operator.xor, operator.sub])
def test_audiences_combine_as_sets_do(shop, sql, combine):
    everyone, vips, young = users(sql, "true"), users(sql, "vip"), users(sql, "age < 30")
    combined = ~combine(shop.select("vip"), shop.select("age < 30"))
    assert set(combined) == set(pickle.loads(pickle.dumps(combined))) == everyone - combine(vips, young)
    listed = set(range(0, 9000, 3))
    assert set(combine(shop.select("vip"), Bitmap(listed))) == combine(vips, listed & everyone)
    assert set(combine(Bitmap(listed), shop.select("vip"))) == combine(listed & everyone, vips)


def test_audiences_of_two_indexes_do_not_combine(shop):
    with pytest.raises(pyewah.QueryError):
        shop.select("vip") & shop.drop("age").select("vip")


def test_membership(shop, sql):
    audience, vips = shop.select("vip"), users(sql, "vip")
    assert [user for user in range(-500, 5000) if user in audience] == sorted(vips)
    with_gap = pd.Series([min(vips), None, max(vips)])
    assert audience.contains_each(with_gap) == [True, False, True] and str(min(vips)) in audience
    with pytest.raises(pyewah.ArgumentTypeError):
        audience.contains_each([float(2**60)])
    with pytest.warns(pyewah.QueryWarning, match="lacks 1 of the listed ids, such as 'nobody'"):
        assert list(audience.within([min(vips), "nobody"])) == [min(vips)]


def test_order_pages_and_samples(shop, sql):
    audience = shop.select("vip")
    ranked = sql("SELECT spend FROM people WHERE vip ORDER BY spend NULLS LAST LIMIT 5 OFFSET 2")
    assert audience.rows("spend", by="spend", ascending=True, limit=5, offset=2)["spend"] == [it for (it,) in ranked]
    ids = audience.ids().to_list()
    assert audience.ids(after=ids[9], limit=10).to_list() == ids[10:20]
    sample = audience.ids(sample=20, seed=3).to_list()
    assert sample == audience.rows([], sample=20, seed=3)["user"] and len(set(sample) & set(ids)) == 20
    for wrong in [{"limit": -1}, {"seed": 1}, {"ascending": True}, {"by": "age", "sample": 1}, {"by": "nothing"}]:
        with pytest.raises(pyewah.QueryError):
            audience.ids(**wrong)


def test_facets(shop, sql):
    facet = shop.select("vip").facet("city", share=True, lift=True, sum=["spend", "age"], mean="age", missing=True)
    assert facet.columns == ["city", "count", "share", "lift", "sum_spend", "sum_age", "mean_age"]
    expected = sql(
        "SELECT city, count(*) FILTER (vip) AS n, n / ? AS share,"
        " share / (count(*) / 1500), sum(spend) FILTER (vip) AS a, sum(age) FILTER (vip) AS b, avg(age) FILTER (vip)"
        " FROM people GROUP BY 1",
        len(users(sql, "vip")),
    )
    assert {row[0]: row[1:] for row in tuples(facet)} == {row[0]: pytest.approx(row[1:]) for row in expected}
    stepped = shop.select().facet("age", "joined", step={"age": 10, "joined": "quarter"}, sort="value")
    assert tuples(stepped) == sql(
        "SELECT age // 10 * 10, date_trunc('quarter', joined)::DATE, count(*) FROM people WHERE age IS NOT NULL"
        " GROUP BY 1, 2 ORDER BY 1, 2"
    )
    assert tuples(shop.select().facet("score", step=62.5, sort="value", top=1)) == sql(
        "SELECT 0.0, count(*) FROM people WHERE score < 62.5"
    )
    for base in ["vip", shop.select("vip")]:
        assert set(shop.select("vip").facet("city", base=base)["lift"]) == {1}
    assert shop.select("age > 99").facet("city").to_polars().shape == (0, 2)


def test_an_attribute_gives_way_to_a_figure_of_its_name():
    facet = pyewah.build(pa.table({"count": [5, 5]})).select().facet("count")
    assert list(facet) == [{"count_2": 5, "count": 2}]


def test_each_line_of_a_portrait_is_a_query_with_its_count(shop, sql):
    audience = shop.select("city = Oslo")
    portrait = audience.portrait(base="age > 20", top=8)
    assert len(portrait) == 8 and portrait["lift"] == sorted(portrait["lift"], reverse=True)
    for line in portrait:
        assert len(audience & shop.select(line["condition"])) == line["count"]


def test_statistics(shop, sql):
    audience = shop.select("vip")
    [expected] = sql(
        "SELECT count(spend), sum(spend), min(spend), max(spend), quantile_disc(spend, 0.5) FROM people WHERE vip"
    )
    stats = audience.stats("spend")
    assert tuple(stats[name] for name in ["count", "sum", "min", "max", "p50"]) == expected
    assert [(audience.sum("age"),)] == sql("SELECT sum(age) FROM people WHERE vip") and type(audience.sum("age")) is int
    summary = audience.summary("joined")
    assert [summary["range"]] == sql("SELECT min(joined), max(joined) FROM people WHERE vip")


def test_facts_about_the_index(shop, people, sql):
    row = people.slice(3, 1).to_pylist()[0]
    assert shop.profile(row.pop("user")) == {name: value for name, value in row.items() if value is not None}
    assert shop.profile("nobody") is None and shop.tags() == ["chess", "golf", "jazz"]
    assert [it["name"] for it in shop.attributes()] == [it["name"] for it in shop.schema()["attributes"]] == list(row)
    assert [shop.log_summary()["span"]] == sql("SELECT min(time), max(time) FROM orders")
    assert shop.overlap("vip", Query("age < ?", 30))["both"] == len(users(sql, "vip AND age < 30"))
    assert str(len(users(sql, "age < 30"))) in shop.explain("vip AND age < ?", 30)
    assert (len(shop), shop.event_count, shop.id_name) == (1500, 3000, "user")
    shop.verify()


def test_days_follow_the_zone_and_the_day_that_are_given(shop, sql):
    audience = shop.select("seen IN LAST ? DAYS", 3, as_of=date(2026, 2, 3), time_zone="Asia/Tokyo")
    expected = users(sql, "seen >= '2026-02-01 00:00:00+09' AND seen < '2026-02-04 00:00:00+09'")
    assert set(audience) == set(pickle.loads(pickle.dumps(audience))) == expected


def test_funnels(shop, sql):
    expected = sql(
        "SELECT vip, count(DISTINCT a.user) AS n, count(DISTINCT b.user) FROM people JOIN orders a USING (user)"
        " LEFT JOIN orders b ON a.user = b.user AND b.event = 'purchase'"
        " AND b.time BETWEEN a.time AND a.time + INTERVAL 2 DAYS WHERE a.event = 'view' GROUP BY 1 ORDER BY n DESC"
    )
    for within in ["48h", timedelta(days=2)]:
        funnel = shop.select().funnel(["event = view", Query("event = ?", "purchase")], within, group="vip")
        assert funnel.columns == ["vip", "step", "profiles"]
        assert tuples(funnel) == [(vip, step, n) for vip, *reached in expected for step, n in enumerate(reached, 1)]
    with pytest.warns(pyewah.QueryWarning, match="purchse"):
        assert shop.select().funnel(["event = view", "event = purchse"], "1d")["profiles"][1] == 0
    with pytest.warns(pyewah.QueryWarning, match="purchse"):
        shop.select().stats("COUNT(event = purchse)")


def test_retention_trends_and_events(shop, sql):
    cohorts = shop.select().retention("week", returning="event = cart", periods=2)
    weeks = "SELECT user, event, date_trunc('week', time)::DATE AS w, min(w) OVER (PARTITION BY user) AS c FROM orders"
    assert tuples(cohorts)[:3] == sql(
        "SELECT c, count(DISTINCT user), count(DISTINCT user) FILTER (event = 'cart' AND w = c + 7) AS a,"
        f" count(DISTINCT user) FILTER (event = 'cart' AND w = c + 14) FROM ({weeks}) GROUP BY 1 ORDER BY 1 LIMIT 3"
    )
    vips = shop.select("vip")
    own = "FROM orders JOIN people USING (user) WHERE vip AND event = 'cart'"
    assert tuples(vips.trend("event = ?", "cart", step="month", sum="amount")) == sql(
        f"SELECT date_trunc('month', time)::DATE, count(DISTINCT user), count(*), sum(amount) {own}"
        " GROUP BY 1 ORDER BY 1"
    )
    events = vips.events("event = ?", "cart", columns=["time", "amount"])
    assert sorted(tuples(events)) == sql(f"SELECT user, time, amount {own} ORDER BY 1, 2")


def test_exports(shop, sql, tmp_path):
    audience = shop.select("vip AND @id NOT LIKE '-%'")
    expected = users(sql, "vip AND user >= 0")
    audience.export(tmp_path / "ids", "roaring")
    assert Bitmap.open(tmp_path / "ids", "roaring") == audience.to_bitmap() == expected
    for name, read in [("a.csv", pl.read_csv), ("a.jsonl", pl.read_ndjson), ("a.parquet", pl.read_parquet)]:
        audience.stream_rows("age").save(tmp_path / name)
        assert set(read(tmp_path / name)["user"].cast(int)) == expected
    with pytest.raises(pyewah.Error, match="force=True"):
        audience.stream_rows().save(tmp_path / "a.csv")
    stream = audience.stream_rows()
    next(stream)
    with pytest.raises(pyewah.QueryError, match="has been read"):
        stream.save(tmp_path / "rest.csv")


def test_a_matcher_agrees_with_select(shop, people):
    queries = {"local": Query("city = ?", "Oslo"), "old": "age > 50 AND jazz", "new": "joined > 2025-07-01"}
    matcher = pickle.loads(pickle.dumps(pyewah.Matcher(shop, queries)))
    for row in people.slice(0, 40).to_pylist():
        user = row.pop("user")
        expected = sorted(name for name, query in queries.items() if user in shop.select(query))
        values = {name: value for name, value in row.items() if value is not None}
        assert matcher.matching(user) == matcher.matching_record(user, values) == expected
    assert matcher.matching("nobody") is None
    with pytest.raises(pyewah.QueryError, match="(?s)'bad'.*skip_invalid"):
        pyewah.Matcher(shop, {"bad": "age >"})
    assert list(pyewah.Matcher(shop, {"bad": "age >"}, skip_invalid=True).invalid) == ["bad"]


def test_row_numbers_do_not_pass_for_the_values_of_a_column(tmp_path):
    frame = pa.table({"user_id": [2, 1], "age": [30, 40]})
    index = pyewah.build(frame, output=tmp_path / "a.ewi")
    audience = index.select("age = 30")
    for call in [audience.ids, audience.rows, lambda: 2 in audience, lambda: index.delete(ids=[2])]:
        with pytest.raises(pyewah.QueryError, match="id='user_id'"):
            call()
    for meant in [pyewah.build(frame, row_numbers=True), pyewah.open(tmp_path / "a.ewi", row_numbers=True)]:
        assert list(meant.drop("age").select("user_id = 2")) == [1]
