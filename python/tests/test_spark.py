"""Spark writes what one process builds, and reads what it lists. One session with two executors serves all tests."""

import csv
import os
import re
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from pyspark.errors import PythonException
from pyspark.sql import SparkSession, functions

import pyewah


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("spark")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("EWAH_CACHE_DIR", str(scratch / "cache"))
        patch.setenv("SPARK_LOCAL_DIRS", str(scratch))
        # The session is too short for Java's optimizing compiler to pay.
        java = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        settings = {
            "spark.driver.extraJavaOptions": java,
            "spark.executor.extraJavaOptions": java,
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.executorEnv.EWAH_CACHE_DIR": str(scratch / "cache"),
            "spark.executorEnv.PYTHONPATH": os.path.dirname(os.path.dirname(pyewah.__file__)),
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.shuffle.partitions": "2",
            "spark.sql.warehouse.dir": str(scratch / "warehouse"),
            "spark.task.maxFailures": "2",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
            yield session


def frame_of(spark, **columns):
    return spark.createDataFrame(pa.table(columns))


def content(index):
    everyone = index.select()
    events = sorted(map(repr, everyone.events())) if index.event_count else []
    return index.schema(), sorted(map(repr, everyone.rows())), events


def assert_clean(place, expected, **keywords):
    index = pyewah.open(place, **keywords)
    index.verify()
    assert content(index) == content(expected)
    assert pyewah.vacuum(place, **keywords)["files"] == 0


def as_tuples(table):
    return sorted((tuple(row.values()) for row in pa.table(table).to_pylist()), key=repr)


@pytest.mark.parametrize("store", ["folder", "s3"])
def test_the_command_gives_the_answers_of_spark_sql(spark, people, orders, store, request, tmp_path):
    place, keywords = request.getfixturevalue("s3") if store == "s3" else (tmp_path / "shop", {})
    options = keywords.get("storage_options", {})
    environment = os.environ | {key.upper(): "true" if value is True else value for key, value in options.items()}
    users, events = spark.createDataFrame(people), spark.createDataFrame(orders)
    pyewah.spark.write(users, place, id="user", tags="interests", parts=3, **keywords)
    written = pyewah.spark.write(events, place, mode="update", events="time", **keywords)
    assert (written.parts, written.version) == (3, 2)
    assert_clean(place, pyewah.build(people, id="user", tags="interests").update(orders, events="time"), **keywords)

    def ewah(command, *arguments):
        line = [sys.executable, "-m", "pyewah", command, str(place), *arguments]
        output = subprocess.run(line, env=environment, capture_output=True, text=True, check=True).stdout
        return list(csv.reader(output.splitlines()))

    def sql(text):
        return [[str(cell) for cell in row] for row in spark.sql(text, users=users, events=events).collect()]

    assert ewah("count", "jazz AND age >= 30 AND SUM(amount) > 300") == sql(
        "SELECT count(*) FROM {users} WHERE array_contains(interests, 'jazz') AND age >= 30"
        " AND user IN (SELECT user FROM {events} GROUP BY user HAVING sum(amount) > 300)"
    )
    assert sorted(ewah("facet", "city", "--where", "vip", "--sum", "spend", "--csv")[1:]) == sorted(
        sql("SELECT city, count(*), sum(spend) FROM {users} WHERE vip AND city IS NOT NULL GROUP BY city")
    )

    read = pyewah.spark.read(spark, place, "golf OR city = ?", "O'Fallon", **keywords)
    assert as_tuples(read.toArrow()) == as_tuples(written.select("golf OR city = ?", "O'Fallon").rows())
    assert dict(read.dtypes) == dict(users.dtypes) | {"spend": "decimal(38,2)"}
    if options:
        secret, plan = options["aws_secret_access_key"], read._jdf.queryExecution().toString()
        with pytest.raises(pyewah.Error) as caught:
            pyewah.spark.write(users, place, id="user", type={"city": "int"}, parts=1, **keywords)
        assert secret not in plan + str(caught.value) + str(caught.value.__context__)


def test_types_and_names_come_out_as_in_one_process(spark, tmp_path):
    frame = spark.range(-6, 6, 1, 2).selectExpr(
        "id AS `the.id`",
        "CAST(IF(id = 5, 1000.25, id / 2) AS decimal(38,18)) AS `a``b`",
        "CAST(id AS decimal(38,0)) AS part",
        "IF(id = 0, 7, NULL) AS position",
        "IF(id = 1, timestamp'2026-03-01 00:30', NULL) AS seen",
        "timestamp_ntz'2026-03-01 00:30' AS local",
        "named_struct('city', IF(id > 3, 'Oslo', NULL), 'zip', id) AS home",
        "IF(id = 2, array(date'2026-01-02'), NULL) AS days",
        "IF(id > 3, array(9, 10, int(-id)), NULL) AS floors",
        "map('k', string(id)) AS pairs",
        "binary('abc') AS column_0",
        "NULL AS nothing",
        "parse_json('1') AS variant",
    )
    with pytest.raises(pyewah.DataError, match="`variant` is of type variant.*exclude="):
        pyewah.spark.write(frame, tmp_path / "shop", id="THE.ID", parts=3)
    assert not (tmp_path / "shop").exists()

    options = {"id": "THE.ID", "exclude": iter(["variant"]), "time_zone": "Asia/Tokyo"}
    spark.conf.set("spark.sql.session.timeZone", "Europe/Oslo")
    try:
        pyewah.spark.write(frame, tmp_path / "shop", parts=3, **options)
        expected = pyewah.build(frame.drop("variant").toArrow(), id="THE.ID", time_zone="Asia/Tokyo")
        read = pyewah.spark.read(spark, tmp_path / "shop")
        assert as_tuples(read.toArrow()) == as_tuples(pa.table(expected.select().rows()).cast(read.toArrow().schema))
    finally:
        spark.conf.set("spark.sql.session.timeZone", "UTC")
    assert_clean(tmp_path / "shop", expected)
    assert dict(read.dtypes)["a`b"] == "decimal(38,2)" and dict(read.dtypes)["floors"] == "array<bigint>"


def test_updates_give_what_one_process_gives(spark, tmp_path):
    day = date(2026, 3, 1)
    users = {"user": ["ada", "bob", "7", "Cy@example.org", None], "likes": [["golf"], None, [], ["jazz"], None]}
    expected = pyewah.build(pa.table(users).drop_null().slice(0, 0), id="user", tags="likes", skip_missing_ids=True)
    empty = frame_of(spark, **users).where("false")
    assert pyewah.spark.write(empty, tmp_path / "one", id="user").parts == 1
    place = tmp_path / "shop"
    pyewah.spark.write(empty, place, id="user", tags="likes", skip_missing_ids=True, parts=3)
    assert_clean(place, expected)

    with pytest.warns(pyewah.DataWarning, match="1 row"):
        pyewah.spark.write(frame_of(spark, **users), place, mode="update")
        expected = expected.update(pa.table(users))
    for columns, options in [
        ({"user": ["cy@example.org"], "likes": [["chess"]], "age": [30]}, {"append": True}),
        ({"user": ["ada"] * 50, "age": [Decimal(n) / 2 for n in range(50)]}, {"last_wins": True}),
        ({"user": ["ada", "ada", "eve"], "day": [day] * 3, "no": ["a", "a", "b"]}, {"events": "day", "event_id": "no"}),
    ]:
        pyewah.spark.write(frame_of(spark, **columns), place, mode="update", **options)
        expected = expected.update(pa.table(columns), **options)
        assert_clean(place, expected)

    others = frame_of(spark, user=["bob"], day=[day], no=["a"])
    with pytest.raises(pyewah.DataError, match="event id `a`.*two profiles"):
        pyewah.spark.write(others, place, mode="update", events="day")
    with pytest.raises(pyewah.QueryError, match="has 3 parts"):
        pyewah.spark.write(others, place, mode="update", events="day", parts=2)
    assert_clean(place, expected)


def test_a_task_that_fails_after_it_wrote_its_part_leaves_no_trace(spark, people, tmp_path, monkeypatch):
    frame = spark.createDataFrame(people)
    map_in_arrow = type(frame).mapInArrow

    def failing_once(rows, function, schema):
        def attempt(batches):
            from pyspark import TaskContext

            yield from function(batches)
            task = TaskContext.get()
            (tmp_path / f"task-{task.partitionId()}-{task.attemptNumber()}").touch()
            if (task.partitionId(), task.attemptNumber()) == (1, 0):
                raise RuntimeError("the machine went away")

        return map_in_arrow(rows, attempt, schema)

    monkeypatch.setattr(type(frame), "mapInArrow", failing_once)
    pyewah.spark.write(frame, tmp_path / "shop", id="user", parts=3)
    assert sorted(path.name[5:] for path in tmp_path.glob("task-*")) == ["0-0", "1-0", "1-1", "2-0"]
    assert_clean(tmp_path / "shop", pyewah.build(people, id="user"))


def test_a_failed_job_leaves_the_previous_version_whole(spark, people, tmp_path):
    old = pyewah.build(people, id="user", parts=3, output=tmp_path / "shop")
    files = sorted((tmp_path / "shop").rglob("*"))
    conflicting = frame_of(spark, user=[*range(30), 7], age=[*range(30), 99])
    with pytest.raises(pyewah.DataError, match=r"^part \d of the frame.*age.*last_wins=True"):
        pyewah.spark.write(conflicting, tmp_path / "shop", id="user", parts=4)
    with pytest.raises(pyewah.DataError, match="skip_missing_ids"):
        pyewah.spark.write(frame_of(spark, user=[1, 2, None], age=[1, 2, 3]), tmp_path / "shop", mode="update")
    with pytest.raises(Exception, match="the source is broken"):
        broken = conflicting.withColumn("age", functions.raise_error("the source is broken").cast("int"))
        pyewah.spark.write(broken, tmp_path / "shop", mode="update")
    assert sorted((tmp_path / "shop").rglob("*")) == files
    assert_clean(tmp_path / "shop", old)


def test_an_update_that_loses_a_race_says_so(spark, people, tmp_path, monkeypatch):
    place, frame = tmp_path / "shop", frame_of(spark, user=[1, 2, 3], age=[1, 2, 3])
    old, collect = pyewah.build(people, id="user", parts=2, output=place), type(frame).collect

    def overtaken(results):
        collected = collect(results)
        pyewah.change(place, lambda index: index.tag("first", "vip"))
        return collected

    monkeypatch.setattr(type(frame), "collect", overtaken)
    with pytest.raises(pyewah.StorageError, match="another writer has committed"):
        pyewah.spark.write(frame, place, mode="update")
    assert_clean(place, old.tag("first", "vip"))


def test_a_read_is_of_one_version_and_one_day(spark, people, orders, tmp_path):
    place = tmp_path / "shop"
    index = pyewah.build(people, id="user", parts=3).update(orders, events="time")
    index = index.tag("rare", ids=[people["user"][0].as_py()])
    index.save(place)
    with pytest.raises(pyewah.QueryError, match="rare"):
        pyewah.spark.read(spark, place, "raer")

    query, columns = "NOT rare AND seen IN LAST 9 DAYS", ["rare", "COUNT(*)"]
    read = pyewah.spark.read(spark, place, query, columns=columns, as_of="2026-02-01")
    assert read.rdd.getNumPartitions() == 3
    assert as_tuples(read.toArrow()) == as_tuples(index.select(query, as_of="2026-02-01").rows(columns)) != []
    events = pyewah.spark.read_events(spark, place, "event = ?", "cart", where="vip")
    assert as_tuples(events.toArrow()) == as_tuples(index.select("vip").events("event = cart")) != []

    pyewah.change(place, lambda old: old.drop("age"))
    with pytest.raises(PythonException, match="SupersededError.*newer version"):
        read.count()


def test_an_index_file_with_ids_past_a_long(spark, tmp_path):
    pyewah.build(pa.table({"user": pa.array([1, 2**64 - 1], pa.uint64())}), id="user").save(tmp_path / "one.ewi")
    read = pyewah.spark.read(spark, tmp_path / "one.ewi")
    assert read.dtypes == [("user", "decimal(20,0)")] and as_tuples(read.toArrow()) == [(1,), (2**64 - 1,)]


def test_wrong_requests_fail_before_any_job(spark, tmp_path, monkeypatch):
    frame, place = spark.range(3).where("raise_error('a job ran') IS NULL"), tmp_path / "shop"
    for keywords, error, words in [
        ({"parts": 2}, pyewah.QueryError, "id="),
        ({"id": "di"}, pyewah.QueryError, "di"),
        ({"id": "id", "mode": "append"}, pyewah.QueryError, "mode="),
        ({"id": "id", "append": True}, pyewah.QueryError, "update"),
        ({"id": "id", "tag": "x"}, pyewah.ArgumentTypeError, "tags="),
        ({"mode": "update"}, pyewah.NotFoundError, "no dataset"),
    ]:
        with pytest.raises(error, match=words):
            pyewah.spark.write(frame, place, **keywords)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pyewah.QueryError, match="dbfs:// is not supported"):
        pyewah.spark.write(frame, "dbfs:/shop", id="id")
    with pytest.raises(pyewah.ArgumentTypeError, match="SparkSession"):
        pyewah.spark.read(place, "vip")
    assert not list(tmp_path.iterdir())
    pyewah.build(pa.table({"id": [1]}), id="id", parts=2, output=place)
    with pytest.raises(pyewah.QueryError, match="in the dataset"):
        pyewah.spark.write(frame, place / "inner", id="id")


def test_the_examples_of_the_manual_run(spark, root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, names = re.findall(r"(?ms)^```python\n(.*?)^```", (root / "docs/spark.md").read_text()), {"spark": spark}
    assert examples
    for example in examples:
        exec(example, names)


def test_the_package_needs_no_pyspark(run_python):
    script = """
        import sys
        sys.modules["pyspark"] = None
        import pyewah
        try:
            pyewah.spark
        except ModuleNotFoundError as error:
            print(*error.__notes__)
    """
    assert "pyewah[spark]" in run_python(script)
