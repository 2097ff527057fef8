"""Each edit gives a new index, and leaves the old one as it was."""

from decimal import Decimal

import polars as pl
import pyarrow as pa
import pytest

import pyewah


def rows(index):
    return sorted(index.select().rows(), key=lambda row: row["user"])


def test_updates(shop, people):
    user, before = people["user"][0].as_py(), rows(shop)
    changes = pa.table({"user": [user, 10**6], "age": [None, 5], "interests": [["zither"], None]})
    updated, appended = shop.update(changes), shop.update(changes, append=True)
    assert updated.profile(user)["interests"] == ["zither"] and "age" not in updated.profile(user)
    assert appended.profile(user)["interests"] == [*shop.profile(user).get("interests", []), "zither"]
    assert (len(updated), updated.parts, updated.summary["rows"]) == (1501, shop.parts, 2)
    assert rows(shop) == before and 10**6 in updated and 10**6 not in shop


def test_errors_of_an_update_name_keywords(shop, orders):
    with pytest.raises(pyewah.DataError, match='repeats="skip"'):
        shop.update(orders.slice(0, 5), events="time")
    assert shop.update(orders.slice(0, 5), events="time", repeats="skip").event_count == 3000
    dates = pyewah.build(pa.table({"user": [1], "days": ["2026-01-01"]}), id="user", list="days", type={"days": "date"})
    fewer = pa.table({"user": [1], "days": ["2026-01-02"]})
    with pytest.raises(pyewah.DataError, match="replace=True"):
        dates.update(fewer)
    assert len(dates.update(fewer, replace=True).profile(1)["days"]) == 1


def test_deleting_and_tagging_take_a_query_an_audience_or_ids(shop, tmp_path):
    young = shop.select("age < 30")
    listed = tmp_path / "ids.txt"
    listed.write_text("".join(f"{user}\n" for user in young))
    elsewhere = shop.drop("city").select("age < 30")
    for arguments, keywords in [
        (["age < ?", 30], {}),
        ([young], {}),
        ([elsewhere], {}),
        ([], {"ids": young.ids()}),
        ([], {"ids": listed}),
    ]:
        assert set(shop.delete(*arguments, **keywords).select()) == set(~young)
        assert set(shop.tag("young", *arguments, **keywords).select("young")) == set(young)


def test_the_guards_of_edits(shop):
    with pytest.raises(pyewah.QueryError, match="Olso"):
        shop.delete("city != ?", "Olso")
    for call in [shop.delete, lambda: shop.delete("vip", ids=[1]), lambda: shop.tag("a"), lambda: shop.drop("none")]:
        with pytest.raises(pyewah.QueryError):
            call()
    with pytest.raises(pyewah.ArgumentTypeError, match="several audiences"):
        shop.delete(shop.select("vip"), shop.select("golf"))
    with pytest.warns(pyewah.QueryWarning, match="lacks 1"):
        assert len(shop.delete(ids=["nobody"])) == len(shop)
    with pytest.warns(pyewah.QueryWarning), pytest.raises(pyewah.QueryError, match="none of ids="):
        shop.tag("a", ids=["nobody"])


def test_expiring_events_keeps_the_profiles(shop, sql):
    expired = shop.delete(events_where=pyewah.Query("time < ?", "2026-02-01"))
    assert [(expired.event_count,)] == sql("SELECT count(*) FROM orders WHERE time >= '2026-02-01'")
    assert len(expired) == len(shop)


def test_dropping_and_renaming(shop):
    edited = shop.drop("age", "score").rename("city", "town")
    assert edited.select().rows().columns == ["user", "town", "vip", "spend", "joined", "seen", "interests"]
    assert shop.drop(["age", "score"]).schema() == shop.drop("age", "score").schema()
    assert edited.select().facet("town")["count"] == shop.select().facet("city")["count"]


def test_clustering_dividing_and_merging_keep_the_rows(shop, people):
    halves = [pyewah.build(half, id="user", tags="interests") for half in (people[:700], people[700:])]
    clustered = pyewah.build(people, id="user", cluster=True)
    for same in [shop.cluster(), shop.with_parts(5), pyewah.merge(halves), pyewah.merge(halves, parts=2), clustered]:
        assert rows(same) == rows(shop)
    assert (shop.with_parts(5).parts, shop.is_clustered, clustered.is_clustered) == (5, False, True)


def test_a_conflict_in_a_merge_names_its_way_out():
    both = [pyewah.build(pl.DataFrame({"user": [1], "age": [age]}), id="user") for age in (30, 31)]
    with pytest.raises(pyewah.DataError, match="last_wins=True"):
        pyewah.merge(both)
    assert pyewah.merge(both, last_wins=True).profile(1) == {"age": 31}


@pytest.mark.parametrize("parts", [None, 3])
@pytest.mark.parametrize(("old", "kind"), [(Decimal("100.10"), "decimal"), (100, "int")])
def test_an_update_warns_when_exact_numbers_become_floats(parts, old, kind):
    index = pyewah.build(pa.table({"user": [1, 2], "spend": [old, old]}), id="user", parts=parts)
    with pytest.warns(pyewah.DataWarning, match=f"`spend` a float.*keep it {kind}"):
        index.update(pa.table({"user": [1], "spend": [0.1 + 0.2]}))
    kept = index.update(pa.table({"user": [1], "spend": [3.0]}), type={"spend": kind})
    assert kept.select().sum("spend") == old + 3 and kept.summary["warnings"] == []
    assert index.update(pa.table({"user": [1], "spend": [0.5]}), type={"spend": "float"}).summary["warnings"] == []


@pytest.mark.parametrize("parts", [None, 3])
@pytest.mark.parametrize(
    ("times", "options"),
    [
        (["2026-01-02", "2026-01-03"], {}),
        (["2026-01-02 10:00:00", "2026-01-03T11:30:00Z"], {}),
        (["02.01.2026 10h", "03.01.2026 11h"], {"date_format": "%d.%m.%Y %Hh"}),
    ],
)
def test_the_times_of_events_may_come_as_text(parts, times, options):
    log = pa.table({"user": [1, 2], "at": times})
    index = pyewah.build(log, id="user", events="at", parts=parts, **options)
    assert list(index.select("DID(at = 2026-01-03)")) == [2]
    with pytest.raises(pyewah.DataError, match="`soon` in column `at` is no date or time"):
        pyewah.build(log.set_column(1, "at", [[times[0], "soon"]]), id="user", events="at", parts=parts, **options)
    with pytest.raises(pyewah.DataError, match="if the rows are events, name their time with events="):
        pyewah.build(pa.table({"user": [1, 1], "at": times}), id="user", parts=parts)
