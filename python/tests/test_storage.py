"""Files, folders and S3, with several writers."""

import pickle
import traceback
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pyarrow as pa
import pytest

import pyewah


def counters(value, users=range(30)):
    return pa.table({"user": list(users), "n": [value] * len(users)})


@pytest.fixture(autouse=True)
def private_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("EWAH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(params=["file", "folder", "s3"])
def stored(request, tmp_path):
    """A place with counters at 0, and the keywords that reach it."""
    place, keywords = request.getfixturevalue("s3") if request.param == "s3" else (tmp_path / "shop", {})
    pyewah.build(counters(0), id="user", parts=None if request.param == "file" else 3, output=place, **keywords)
    return place, keywords


@pytest.mark.parametrize("how", [{}, {"map": True}, {"lazy": True}])
def test_what_is_saved_opens_the_same(shop, tmp_path, how):
    shop.save(tmp_path / "shop")
    opened = pyewah.open(tmp_path / "shop", **how)
    assert (tmp_path / "shop").is_dir() == (shop.parts > 1)
    for same in [opened, pickle.loads(pickle.dumps(opened))]:
        assert same.parts == shop.parts and list(same.select().events()) == list(shop.select().events())
        same.verify()


def test_a_build_within_a_budget(people, tmp_path):
    index = pyewah.build(people, id="user", memory="64M", temp_dir=tmp_path, output=tmp_path / "shop")
    assert (tmp_path / "shop").is_dir() and index.version == 1 and index.summary["profiles"] == 1500
    assert set(index.select()) == set(people["user"].to_pylist())
    with pytest.raises(pyewah.Error, match="memory="):
        pyewah.build(people, id="user", memory=1000, output=tmp_path / "small")
    with pytest.raises(pyewah.QueryError, match="leave out temp_dir="):
        pyewah.build(people, id="user", temp_dir=tmp_path, output=tmp_path / "one.ewi")
    assert pyewah.merge([index], output=tmp_path / "one.ewi").parts == 1


def test_a_save_spares_other_files(shop, tmp_path):
    data = tmp_path / "people.csv"
    data.write_text("user\n1\n")
    for save in [shop.save, lambda path: pyewah.build(path, output=path)]:
        with pytest.raises(pyewah.Error):
            save(data)
    assert data.read_text() == "user\n1\n"
    pyewah.build(data, id="user").save(data, force=True)
    assert len(pyewah.open(data)) == 1


def test_no_change_of_several_writers_is_lost(stored):
    place, keywords = stored

    def count_up(_):
        pyewah.change(place, lambda old: old.update(counters(old.profile(7)["n"] + 1, [7])), **keywords)

    with ThreadPoolExecutor(3) as writers:
        list(writers.map(count_up, range(9)))
    assert pyewah.open(place, **keywords).profile(7) == {"n": 9}


def test_a_change_that_fails_changes_nothing(stored):
    place, keywords = stored
    with pytest.raises(ZeroDivisionError):
        pyewah.change(place, lambda old: [old.update(counters(1)), 1 / 0], **keywords)
    with pytest.raises(pyewah.ArgumentTypeError, match="must return"):
        pyewah.change(place, lambda old: None, **keywords)
    assert pyewah.open(place, **keywords).select().sum("n") == 0


def test_an_open_index_stays_and_a_lazy_one_moves_on(stored):
    place, keywords = stored
    whole = pyewah.open(place, **keywords)
    # The parts of this version are in no cache.
    written = pyewah.change(place, lambda old: old.update(counters(1)), **keywords)
    lazy = [pyewah.open(place, lazy=True, **keywords) for _ in range(3)]
    pyewah.change(place, lambda old: old.update(counters(2)), **keywords)
    assert whole.select().sum("n") == 0
    answers = [lazy[0].profile(7)["n"], lazy[1].select().stats("n")["max"], lazy[2].drop([]).profile(7)["n"]]
    assert {*answers, written.profile(7)["n"]} <= {1, 2}
    if whole.parts > 1 and not keywords:
        assert answers == [2, 2, 2] and lazy[0].version == 3


def test_a_follower_keeps_the_latest_good_version(stored):
    place, keywords = stored
    eager, slow = (pyewah.follow(place, interval=interval, **keywords) for interval in (0, timedelta(hours=1)))
    assert eager.current() is eager.current()
    pyewah.change(place, lambda old: old.update(counters(1)), **keywords)
    assert (eager.current().profile(7), slow.current().profile(7)) == ({"n": 1}, {"n": 0})
    assert (slow.refresh(), slow.refresh(), slow.current().profile(7)) == (True, False, {"n": 1})
    pyewah.change(place, lambda old: old.delete("*"), **keywords)
    with pytest.warns(pyewah.DataWarning, match="keeping the old version"):
        assert len(eager.current()) == 30


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    pyewah.build(counters(0), id="user", parts=2, output="~/shop")
    pyewah.open("~/shop").select().stream_rows().save("~/rows.csv")
    assert len(pyewah.build("~/rows.csv")) == 30
    assert sorted(path.name for path in tmp_path.iterdir()) == ["rows.csv", "shop"]


def test_vacuum_removes_what_a_killed_writer_left(tmp_path, run_python):
    pyewah.build(counters(0), id="user", parts=3, output=tmp_path / "shop")
    run_python("import os, pyewah; pyewah.change('shop', lambda old: [old.drop('n'), os._exit(0)])")
    assert pyewah.vacuum(tmp_path / "shop")["files"] == 3
    assert pyewah.open(tmp_path / "shop").profile(7) == {"n": 0}


def test_nothing_shows_or_pickles_a_credential(s3):
    place, keywords = s3
    options = keywords["storage_options"]
    secret = options["aws_secret_access_key"]
    pyewah.build(counters(1), id="user", parts=2).save(place, **keywords)
    index, follower = pyewah.open(place, lazy=True, **keywords), pyewah.follow(place, **keywords)
    shown = [repr(index), repr(index._origin), repr(follower)]
    for wrong in [{"aws_secret_access_key": secret + "x"}, {"aws_timeout": secret}, {"aws_region": [secret]}]:
        with pytest.raises(pyewah.Error) as caught:
            pyewah.open(place, storage_options=options | wrong)
        shown += [*traceback.format_exception(caught.value), repr(pickle.dumps(caught.value))]
    with pytest.raises(TypeError):
        pickle.dumps(follower)
    pickled = pickle.dumps(index.select("n = 1"))
    assert secret not in "".join([*shown, repr(pickled)]) and place.encode() not in pickled
    assert len(pickle.loads(pickled)) == 30


def test_a_forked_child_reads_from_s3(s3, run_python):
    place, keywords = s3
    pyewah.build(counters(1), id="user", parts=3, output=place, **keywords)
    script = f"""
        import os, signal, pyewah
        index = pyewah.open({place!r}, lazy=True, **{keywords!r})
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(index.select().sum("n"))
        print(os.waitstatus_to_exitcode(os.wait()[1]), index.select().sum("n"))
    """
    assert run_python(script) == "30 30\n"
