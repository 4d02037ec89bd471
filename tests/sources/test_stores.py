import threading

import pytest
import samples

fsspec = pytest.importorskip("fsspec")


@pytest.fixture
def store():
    memory = fsspec.filesystem("memory")
    memory.pipe(
        {
            "/bucket/a.nt": b"<urn:a> <urn:has> <urn:x> .",
            "/bucket/deep/b.nt": b"<urn:a> <urn:has> <urn:y> .",
            "/bucket/c.zip": samples.zipped({"c.nt": "<urn:a> <urn:has> <urn:z> ."}),
            "/bucket/.hidden.txt": b"Hidden.",
            "/bucket/song.mp3": b"ID3",
        }
    )
    yield memory
    memory.store.clear()
    memory.pseudo_dirs[:] = [""]


@pytest.mark.parametrize(
    ("source", "expected"),
    [("", "a.nt c.zip/c.nt deep/b.nt"), ("/**/*.nt", "a.nt deep/b.nt"), ("/*.nt", "a.nt"), ("/a.nt", "a.nt")],
)
def test_a_url_names_a_prefix_a_glob_or_an_object(store, ingest, source, expected):
    found = ingest(f"memory://bucket{source}")
    assert " ".join(key.removeprefix("memory://bucket/") for key in found.texts) == expected
    assert found.errors == {}


def test_only_changed_objects_are_downloaded_and_deleted_ones_are_retracted(store, build, monkeypatch):
    build("memory://bucket")
    store.pipe("/bucket/a.nt", b"<urn:a> <urn:has> <urn:w> .")
    store.rm("/bucket/deep/b.nt")
    opened, plain = [], type(store).open
    monkeypatch.setattr(
        type(store), "open", lambda self, path, mode: opened.append(path) or plain(self, path)
    )
    assert sorted(fact.object.iri for fact in build("memory://bucket").facts()) == ["urn:w", "urn:z"]
    assert opened == ["/bucket/a.nt"]


@pytest.mark.parametrize("source", ["memory://bucket", "memory://bucket/**/*.nt"])
def test_a_store_that_cannot_be_listed_keeps_its_facts(store, build, monkeypatch, source):
    before = build(source).facts()

    def refuse(*arguments, **options):
        raise PermissionError("the key has expired")

    monkeypatch.setattr(type(store), "find", refuse)
    assert build(source).facts() == before != []
    assert "the key has expired" in build.result.errors[0].error


def test_a_store_that_takes_many_requests_gets_them_at_once(store, ingest, monkeypatch):
    together, plain = threading.Barrier(3, timeout=30), type(store).open

    def open_together(self, path, mode):
        together.wait()
        return plain(self, path, mode)

    monkeypatch.setattr(type(store), "async_impl", True)
    monkeypatch.setattr(type(store), "open", open_together)
    assert len(ingest("memory://bucket").texts) == 3
