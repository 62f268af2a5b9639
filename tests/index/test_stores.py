"""What can go wrong with each store, and their first formats."""

import shutil
import sqlite3
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import psycopg
import pytest

import samesense
from samesense import Index, SamesenseError

FOX, OWL = "the red fox ran over a green hill", "an old owl sat high in one dark tree"


@pytest.fixture
def words(method):
    return samesense.load(method)


def failure(call):
    with pytest.raises(SamesenseError) as raised:
        call()
    assert "hunter2" not in "".join(traceback.format_exception(raised.type, raised.value, None))
    return raised.value.code


def test_the_default_model_serves_a_rewording_and_not_the_opposite():
    with Index() as index:
        index.add(["How do I enable two-factor login?", "Order 1041 was shipped."], values=[1, 2])
        assert index.match("How can I enable two-factor login?").value == 1
        assert not any(
            index.match_many(["How do I disable two-factor login?", "Order 1042 was shipped."])
        )


@pytest.mark.parametrize("floor", [None, 0.5, 0.95])
def test_a_floor_replaces_the_margin_of_doubt_and_no_other_doubt(floor):
    with Index(min_precision=floor) as index:
        index.add(
            ["Is there a student discount?", "Is it open on 03/04/2027?", "Wo ist mein Paket?"]
        )
        hits = index.match_many(
            ["do students pay less", "Is it open on 3 April 2027?", "Wo ist denn mein Paket?"]
        )
    assert [*map(bool, hits)] == [floor == 0.5, False, False]


def test_embed_gives_unit_vectors():
    vectors = samesense.embed(["Where is my order?", "Where's my parcel?", "Bake at 200 degrees."])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    assert samesense.embed([]).shape == (0, vectors.shape[1])
    assert failure(lambda: samesense.embed("One text.")) == "not-a-list"


@pytest.mark.parametrize(
    "content", [b"id,text\n1,Hello.\n" * 99, b"\n", b"SQLite format 3\0", None]
)
def test_a_file_that_is_no_index_is_left_as_it_is(content, words, tmp_path):
    path = tmp_path / "other"
    if content:
        path.write_bytes(content)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.execute("CREATE TABLE marks (mark)")
    before = path.read_bytes()
    assert failure(lambda: Index(path, scorer=words)) == "not-an-index"
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (before, [path])


def test_a_folder_or_a_missing_one_is_named(words, tmp_path):
    for path in (tmp_path, tmp_path / "absent/index.db"):
        assert failure(lambda path=path: Index(path, scorer=words)) == "cannot-write"


def test_a_full_disk_changes_nothing(words, tmp_path, sentences):
    resource = pytest.importorskip("resource")
    with Index(tmp_path / "index.db", scorer=words) as index:
        index.add([FOX], ids=[0])
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
        try:
            code = failure(lambda: index.add(sentences(2000), ids=range(2000)))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (code, [hit.text for hit in index.search(OWL)]) == ("cannot-write", [FOX])
        index.add([OWL])
        assert index.match(f"{OWL} today")


def test_a_writer_holds_up_no_reader(words, tmp_path, monkeypatch):
    monkeypatch.setattr("samesense.index.store.sqlite.PATIENCE_SECONDS", 0.05)
    with Index(tmp_path / "index.db", scorer=words) as index:
        index.add([FOX])
    with closing(sqlite3.connect(tmp_path / "index.db")) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        with Index(tmp_path / "index.db", scorer=words) as index:
            assert index.match(f"{FOX} today")
            assert failure(lambda: index.add([OWL])) == "busy"


def test_a_thread_that_waits_to_write_holds_up_no_reader(index, location):
    index.add([FOX])
    is_server = "://" in location
    other = psycopg.connect(location) if is_server else sqlite3.connect(location)
    lock = "LOCK samesense_meta IN EXCLUSIVE MODE" if is_server else "BEGIN IMMEDIATE"
    with ThreadPoolExecutor(2) as pool, closing(other):
        other.execute(lock)
        adding = pool.submit(index.add, [OWL])
        time.sleep(0.2)
        assert pool.submit(index.match, f"{FOX} today").result(timeout=5)
        assert not adding.done()
    assert index.match(OWL).id == adding.result()[0]


def test_each_schema_can_hold_an_index(postgres, words):
    address = postgres()
    with psycopg.connect(address, autocommit=True) as admin:
        admin.execute("CREATE SCHEMA one; CREATE SCHEMA two")
        try:
            for name in ("one", "two"):
                with Index(
                    f"{address}?options=-csearch_path%3D{name},public", scorer=words
                ) as index:
                    index.add([FOX])
                    assert (len(index), index.match(f"{FOX} today").text) == (1, FOX)
        finally:
            admin.execute("DROP SCHEMA one, two CASCADE")


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("RAISE disk_full", "cannot-write"),
        ("PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5)", "no-connection"),
    ],
)
def test_a_server_that_fails_midway_changes_nothing(postgres, words, fault, code):
    address = postgres()
    with Index(address, scorer=words) as index, psycopg.connect(address, autocommit=True) as admin:
        index.add([FOX], ids=["a"])
        admin.execute(
            f"CREATE FUNCTION fail() RETURNS trigger AS $$ BEGIN {fault}; END $$ LANGUAGE plpgsql;"
            "CREATE TRIGGER fail AFTER INSERT ON samesense_vectors EXECUTE FUNCTION fail()"
        )
        assert failure(lambda: index.add([OWL], ids=["a"])) == code
        assert [hit.text for hit in index.search(OWL)] == [FOX]
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        assert len(index) == 1  # it connects again
        assert "hunter2" not in repr(index)


def test_a_password_is_never_shown(postgres, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    right = postgres()
    for address, code in [
        (right.replace("secret", "wrong"), "no-connection"),
        (right.replace(":hunter2-secret", "") + "x?password=hunter2-secret", "no-connection"),
        (right.replace("hunter2-secret", "hunter2%zz"), "bad-option"),
        (right.replace("hunter2-secret", "a@hunter2"), "bad-option"),
        (right.replace("hunter2-secret", "1/hunter2"), "bad-option"),
        (right.replace("postgresql", "mysql"), "bad-option"),
        (right.replace("://", ":/"), "bad-option"),
        ("dbname=faq password=hunter2", "bad-option"),
    ]:
        assert failure(lambda address=address: Index(address, scorer=words)) == code
    assert not any(tmp_path.iterdir())


def test_format_1_still_opens(location, words, fixtures):
    if "://" in location:
        with psycopg.connect(location) as connection:
            connection.execute((fixtures / "index-v1.sql").read_text())
    else:
        shutil.copy(fixtures / "index-v1.sqlite", location)
    with Index(location, scorer=words) as index:
        assert index.match(f"{FOX} today", ("acme", 1))[:3] == (7, FOX, {"answer": 42})
        assert index.match(FOX, ("acme", 1)).comparison.reason == "They are exact copies."
        assert index.dedupe([f"{OWL} today"], ids=["b"]).duplicate_of == ["a"]
        index.add([OWL], within=("acme", 1))
        assert (index.remove([7]), len(index)) == (1, 2)
