"""Threads, signals, forks, panics and the command."""

import io
import itertools
import os
import signal
import subprocess
import sys
import threading
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pytest

import pyewah
from pyewah import _core


def slow_query(terms):
    """Each term hashes every id."""
    return " XOR ".join(f"@bucket(salt{number}) < 50" for number in range(terms))


@pytest.fixture(scope="module")
def large():
    return pyewah.build(pa.table({"n": np.arange(2_000_000) % 7}))


@pytest.fixture(scope="module")
def seconds_a_term(large):
    start = time.monotonic()
    len(large.select(slow_query(1)))
    return time.monotonic() - start


@contextmanager
def ctrl_c(stops_within=15):
    """It comes from another thread, which can send it only if the GIL is free."""
    timer = threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])
    # A shell starts a background job with the signal ignored.
    handler, start = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - start < stops_within


@pytest.mark.parametrize("job", [len, lambda it: it.facet("n"), lambda it: it.ids(), lambda it: ~it])
def test_ctrl_c_stops_a_query(large, seconds_a_term, job):
    audience = large.select(slow_query(30))
    with ctrl_c(stops_within=0.5 + 15 * seconds_a_term):
        job(audience)
    assert len(large.select("n = 0")) == 285_715


def test_ctrl_c_stops_an_edit(large, seconds_a_term):
    with ctrl_c(stops_within=0.5 + 15 * seconds_a_term):
        large.delete(slow_query(30))


@pytest.mark.parametrize("parts", [None, 2])
def test_ctrl_c_stops_a_build_and_nothing_is_written(tmp_path, parts):
    frames = itertools.repeat(pa.table({"n": np.arange(100)}))
    with ctrl_c():
        pyewah.build(frames, parts=parts, output=tmp_path / "shop")
    assert list(tmp_path.iterdir()) == []


def test_a_build_that_was_left_behind_commits_nothing(tmp_path):
    may_end, has_ended = threading.Event(), threading.Event()

    def frames():
        try:
            yield pa.table({"n": [1]})
            may_end.wait()
        finally:
            has_ended.set()

    with ctrl_c():
        pyewah.build(frames(), output=tmp_path / "a.ewi")
    may_end.set()
    assert has_ended.wait(10)
    time.sleep(0.3)
    assert list(tmp_path.iterdir()) == []


def test_only_ctrl_c_ends_the_wait_for_another_writer(tmp_path):
    index = pyewah.build(pa.table({"n": [1]}), output=tmp_path / "a.ewi")
    script = "import sys, pyewah; pyewah.change(sys.argv[1], lambda old: [print(flush=True), input(), old][2])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "a.ewi"], **pipes) as writer:
        writer.stdout.readline()
        with ctrl_c():
            index.save(tmp_path / "a.ewi")
        handler = signal.signal(signal.SIGUSR1, lambda *_: os.write(writer.stdin.fileno(), b"\n"))
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGUSR1]).start()
        pyewah.change(tmp_path / "a.ewi", lambda old: old.rename("n", "m"))
        signal.signal(signal.SIGUSR1, handler)
    assert pyewah.open(tmp_path / "a.ewi").profile(1) == {"m": 1}


def test_progress_is_reported_and_drawn_only_for_someone_watching(monkeypatch):
    def frames():
        for _ in range(12):
            time.sleep(0.07)
            yield pa.table({"n": [1]})

    class Terminal(io.StringIO):
        def isatty(self):
            return True

    reports = []
    pyewah.build(frames(), progress=reports.append)
    assert reports[0].stage == "reading" and reports[-1][:2] == ("indexing", 12)
    for stream in [Terminal(), io.StringIO()]:
        monkeypatch.setattr(sys, "stderr", stream)
        pyewah.build(frames())
        assert ("\rindexing 12 rows" in stream.getvalue()) == stream.isatty()


def test_threads_share_an_index(shop):
    def job(age):
        return list(shop.select("age > ?", age).facet("city"))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(job, range(60))) == list(map(job, range(60)))


def test_a_forked_child_has_threads_of_its_own(run_python):
    script = """
        import io, os, signal, pyewah
        pyewah.set_threads(3)

        def count():
            csv = "a,b\\n" + "".join(f"{row % 9},{row}\\n" for row in range(300_000))
            return len(pyewah.build(io.StringIO(csv)).cluster().select("a = 0").rows())

        expected = count()
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(count() != expected)
        print(os.waitstatus_to_exitcode(os.wait()[1]), count())
    """
    assert run_python(script) == "0 33334\n"


def test_it_imports_no_other_package(run_python, root):
    script = """
        import sys
        before = set(sys.modules)
        import pyewah
        repr(pyewah.build(sys.argv[1], id="id").select("age IN ?", [25, 54]).rows())
        print({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """
    assert run_python(script, root / "examples/profiles.csv") == "{'pyewah'}\n"


@pytest.mark.parametrize("is_in_background", [False, True])
def test_a_panic_is_an_error_of_the_package(is_in_background, capfd):
    with pytest.raises(pyewah.InternalError, match=r"panics\.rs.*on request"):
        _core.panic(is_in_background)
    assert capfd.readouterr().err == ""


@pytest.fixture
def command(root):
    """What the script that pip installs does."""
    entry = tomllib.loads((root / "python/pyproject.toml").read_text())["project"]["scripts"]["ewah"]
    module, function = entry.split(":")
    return [sys.executable, "-c", f"import sys, {module}; sys.exit({module}.{function}())"]


def test_the_command_reads_what_python_saved(command, shop, tmp_path):
    shop.save(tmp_path / "shop")
    counted = subprocess.run([*command, "count", tmp_path / "shop", "vip"], capture_output=True, text=True)
    assert (counted.returncode, counted.stdout) == (0, f"{len(shop.select('vip'))}\n")
    wrong = subprocess.run([*command, "count", "--nothing"], capture_output=True, text=True)
    assert wrong.returncode == 2 and "ewah count" in wrong.stderr


def test_the_command_ends_quietly_on_ctrl_c_and_on_a_closed_pipe(command, large, tmp_path):
    large.save(tmp_path / "large.ewi")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    for stop, status in [(lambda it: it.send_signal(signal.SIGINT), -signal.SIGINT), (lambda it: it.stdout.close(), 0)]:
        with subprocess.Popen([*command, "ids", tmp_path / "large.ewi"], **pipes) as listing:
            assert listing.stdout.readline() == b"1\n"
            stop(listing)
            assert (listing.wait(30), listing.stderr.read()) == (status, b"")
