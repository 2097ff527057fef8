"""A made-up shop, as frames, as DuckDB's tables, and as an index of one part and of three."""

import os
import random
import subprocess
import sys
import textwrap
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pytest

import pyewah


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def people():
    rng = random.Random(1)

    def sometimes(value):
        return value if rng.random() < 0.9 else None

    rows = [
        {
            "user": user,
            "city": sometimes(rng.choice(["Oslo", "Oslo", "Bergen", "New York", "北京", "O'Fallon"])),
            "age": sometimes(rng.randrange(18, 80)),
            "vip": rng.random() < 0.3,
            "spend": sometimes(Decimal(rng.randrange(100_000)).scaleb(-2)),
            "score": sometimes(rng.randrange(1000) / 8),
            "joined": date(2025, 1, 1) + timedelta(days=rng.randrange(365)),
            "seen": datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(100_000)),
            "interests": sorted(rng.sample(["chess", "golf", "jazz"], rng.randrange(3))) or None,
        }
        for user in rng.sample(range(-500, 5000), 1500)
    ]
    return pa.Table.from_pylist(rows)


@pytest.fixture(scope="session")
def orders(people):
    rng, users = random.Random(2), people["user"].to_pylist()[:400]
    start = datetime(2026, 1, 5, tzinfo=UTC)
    rows = [
        {
            "user": rng.choice(users),
            "time": start + timedelta(minutes=minute),
            "event": rng.choice(["view", "view", "cart", "purchase"]),
            "amount": Decimal(rng.randrange(10_000)).scaleb(-2),
        }
        for minute in rng.sample(range(60 * 24 * 56), 3000)
    ]
    return pa.Table.from_pylist(rows)


@pytest.fixture(scope="session")
def sql(people, orders):
    db = duckdb.connect()
    db.execute("SET TimeZone = 'UTC'")
    db.register("people", people)
    db.register("orders", orders)
    return lambda text, *values: [tuple(row.values()) for row in pa.table(db.sql(text, params=values)).to_pylist()]


@pytest.fixture(scope="session", params=[None, 3], ids=["index", "dataset"])
def shop(request, people, orders):
    return pyewah.build(people, id="user", tags="interests", parts=request.param).update(orders, events="time")


@pytest.fixture
def s3():
    """A new prefix on the server of `.ci/with-minio`, and the options that reach it."""
    if "EWAH_TEST_S3_ENDPOINT" not in os.environ:
        pytest.skip("needs .ci/with-minio")
    options = {
        "aws_endpoint": os.environ["EWAH_TEST_S3_ENDPOINT"],
        "aws_region": "us-east-1",
        "aws_access_key_id": os.environ["EWAH_TEST_S3_KEY"],
        "aws_secret_access_key": os.environ["EWAH_TEST_S3_SECRET"],
        "aws_allow_http": True,
    }
    return f"s3://{os.environ['EWAH_TEST_S3_BUCKET']}/{uuid.uuid4()}", {"storage_options": options}


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a process of its own, and gives what it printed."""

    def run(script, *arguments):
        command = [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
