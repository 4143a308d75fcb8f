import hashlib
import random
import shutil
from dataclasses import replace

import pytest
from filelock import FileLock

import engine
from engine.download import download
from engine.errors import PlayscapeError
from engine.sources.catalogue import CORPORA, find_corpus
from engine.sources.corpora import get_corpus, import_corpus
from tests.engine.sources import layouts
from tests.engine.sources.loopback import free_port
from tests.tables import song

CONTENT = random.Random(0).randbytes(500_000)
PLAYLISTS = {f"Mix {n}": [song("jazz", n + step) for step in range(5)] for n in range(20)}


def md5(content):
    return hashlib.md5(content).hexdigest()


def served(host, corpus):
    host.content = getattr(layouts, corpus.key)(PLAYLISTS)
    url, checksum = f"{host.url}/moved/{corpus.file_name}", corpus.md5 and md5(host.content)
    return replace(corpus, url=url, md5=checksum, memory_gigabytes=0)


@pytest.fixture
def file(host, tmp_path):
    host.content = CONTENT
    return tmp_path / "downloads" / "corpus.gz"


def test_a_download_goes_on_after_each_drop(host, file):
    host.drop_after, host.statuses, seen = 70_000, [None, 503, None, 429], []
    host.headers["Content-Encoding"] = "gzip"
    download(f"{host.url}/moved/a", file, seen.append, md5=md5(CONTENT))
    assert file.read_bytes() == CONTENT
    assert host.starts == list(range(0, 500_000, 70_000))
    assert list(file.parent.iterdir()) == [file]
    assert [progress.done for progress in seen] == sorted(progress.done for progress in seen)


@pytest.mark.parametrize(("step", "start"), [(1, 200_000), (-1, 0)])
def test_a_later_run_resumes_unless_the_file_has_changed(host, file, step, start):
    later = CONTENT[::step]
    host.drop_after, host.statuses = 200_000, [None, 500, 500]
    with pytest.raises(PlayscapeError, match=r"answered 500.* 0\.2 MB are kept"):
        download(host.url, file)
    assert not file.exists()
    host.drop_after, host.content = None, later
    download(host.url, file)
    assert (host.starts, file.read_bytes()) == ([0, start], later)


def test_a_download_cancelled_at_the_checksum_is_not_fetched_again(host, file):
    def cancel(progress):
        if "Checking" in progress.stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download(host.url, file, cancel, md5=md5(CONTENT))
    download(host.url, file, md5=md5(CONTENT))
    assert (host.starts, file.read_bytes()) == ([0], CONTENT)


def test_a_server_that_cannot_resume_is_given_up_on_and_never_spliced(host, file):
    host.drop_after, host.takes_ranges = 200_000, False
    with pytest.raises(PlayscapeError, match="the connection failed"):
        download(host.url, file)
    host.drop_after = None
    download(host.url, file)
    assert file.read_bytes() == CONTENT


def test_a_wrong_checksum_leaves_nothing(host, file):
    with pytest.raises(PlayscapeError, match="did not match its checksum"):
        download(host.url, file, md5=md5(b"other"))
    assert not list(file.parent.iterdir())


def test_what_cannot_work_is_refused_with_its_cause(host, file, monkeypatch):
    host.statuses = [404]
    for url, cause in (
        (host.url, "answered 404"),
        ("corpus.gz", "Invalid URL"),
        (f"http://127.0.0.1:{free_port()}", r"the connection failed\.$"),
    ):
        with pytest.raises(PlayscapeError, match=cause):
            download(url, file)
    disk = shutil.disk_usage(file.parent.parent)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk._replace(free=1000))
    with pytest.raises(PlayscapeError, match="GB free"):
        download(host.url, file)


@pytest.mark.parametrize("corpus", CORPORA[1:], ids=lambda corpus: corpus.key)
def test_each_corpus_reaches_the_library_over_a_bad_connection(host, library, tmp_path, corpus):
    corpus = served(host, corpus)
    host.drop_after = len(host.content) // 3
    imported = get_corpus(library, corpus, tmp_path / "downloads")
    assert (imported.playlists, imported.entries, imported.failed) == (20, 100, [])
    assert len(host.starts) > 2
    [source] = library.sources()
    assert (source.name, source.own, source.ordered) == (corpus.name, False, corpus.key == "aotm")
    tracks = library.tracks(library.find("Mix 3"))
    assert {(track.artist, track.title) for track in tracks} == set(PLAYLISTS["Mix 3"])
    assert not (tmp_path / "downloads" / corpus.file_name).exists()

    assert get_corpus(library, corpus, tmp_path, keep=True).playlists == 0
    with engine.Library(tmp_path / "other") as other:
        assert import_corpus(other, corpus, tmp_path / corpus.file_name).entries == 100


def test_a_page_served_in_place_of_the_corpus_does_not_block_the_next_try(host, library, tmp_path):
    corpus = served(host, find_corpus("aotm"))
    real, host.content = host.content, b"<html>Sign in to this network</html>"
    with pytest.raises(PlayscapeError, match="is not the file of Art of the Mix"):
        get_corpus(library, corpus, tmp_path)
    host.content = real
    assert get_corpus(library, corpus, tmp_path).playlists == 20


def test_nothing_is_downloaded_that_could_not_be_imported(host, library, tmp_path):
    corpus = served(host, find_corpus("aotm"))
    with pytest.raises(PlayscapeError, match="needs 1000000 GB of memory"):
        get_corpus(library, replace(corpus, memory_gigabytes=10**6), tmp_path)
    lock = FileLock(tmp_path / f"{corpus.file_name}.lock")
    with lock, pytest.raises(PlayscapeError, match="being downloaded already"):
        get_corpus(library, corpus, tmp_path)
    assert not host.starts


def test_a_file_that_the_person_put_there_is_never_deleted(host, library, tmp_path):
    corpus = served(host, find_corpus("aotm"))
    (tmp_path / corpus.file_name).write_bytes(host.content)
    assert get_corpus(library, corpus, tmp_path).playlists == 20
    assert (tmp_path / corpus.file_name).exists()
    assert not host.starts


def test_a_download_names_playscape_and_stops_at_its_limit(host, file):
    with pytest.raises(PlayscapeError, match="larger than it should be"):
        download(f"{host.url}/moved/a", file, max_bytes=len(CONTENT) - 1)
    download(host.url, file, max_bytes=len(CONTENT))
    assert file.read_bytes() == CONTENT
    assert [agent.split()[0] for agent in host.agents] == ["Playscape"]
