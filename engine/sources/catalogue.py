"""The public corpora that Playscape can download, with their sizes, credits and terms."""

from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from engine.errors import PlayscapeError


@dataclass(frozen=True)
class PublicCorpus:
    key: str
    """Also the name of its reader in `engine.formats`."""
    name: str
    about: str
    size: str
    credit: str
    terms: str
    url: str
    memory_gigabytes: int
    """The memory that importing it needs."""
    last_year: int | None
    """When its playlists end. None for one that is still kept up."""
    md5: str | None = None

    @property
    def facts(self) -> dict[str, str]:
        size = f"{self.size}. Importing needs about {self.memory_gigabytes} GB of memory."
        age = "Current. Get it again to refresh it."
        if self.last_year:
            age = f"It ends in {self.last_year}, {date.today().year - self.last_year} years ago."
        return {"Age": age, "Size": size, "Credit": self.credit, "Terms": self.terms}

    @property
    def location(self) -> str:
        """The `Source.location` that it gets in a library."""
        return f"corpus:{self.key}"

    @property
    def file_name(self) -> str:
        """Of its download, which for the archive is a folder."""
        if self.key == ARCHIVE.key:
            return "spotify-playlist-archive"
        return PurePosixPath(urlsplit(self.url).path).name


_UNVERIFIED_TERMS = (
    "CC BY 4.0, as reported second-hand. Check the publisher's page before you share it."
)
ARCHIVE = PublicCorpus(
    "archive",
    "Spotify Playlist Archive",
    about="Today's public Spotify playlists, named and in order. Many are editors' own.",
    size="About 10,000 playlists, fetched 4,000 at a time",
    credit="github.com/mackorone/spotify-playlist-archive-2",
    terms="A third party's copy of Spotify's content. Don't count on a right to share it.",
    url="https://raw.githubusercontent.com/mackorone/spotify-playlist-archive-2/main/playlists",
    memory_gigabytes=2,
    last_year=None,
)
CORPORA = (
    ARCHIVE,
    PublicCorpus(
        "aotm",
        "Art of the Mix 2011",
        about="Mixtapes that people put in order. The quickest way to a large map.",
        size="101,343 playlists, 50 MB to download",
        credit="Brian McFee and Gert Lanckriet, “Hypergraph models of playlist dialects”,"
        " ISMIR 2012",
        terms="None stated. Its makers ask that you cite their paper.",
        url="https://bmcfee.github.io/data/aotm2011_playlists.json.gz",
        memory_gigabytes=1,
        last_year=2011,
    ),
    PublicCorpus(
        "nowplaying",
        "#nowplaying playlists",
        about="Spotify users' own playlists with their names. Tracks are in no order.",
        size="12.9 million entries, 1.2 GB unpacked",
        credit="Martin Pichl, Eva Zangerle and Günther Specht",
        terms=_UNVERIFIED_TERMS,
        url="https://zenodo.org/record/2594557/files/spotify_playlists.zip",
        memory_gigabytes=2,
        last_year=2015,
    ),
    PublicCorpus(
        "playlist2vec",
        "Playlist2vec",
        about="The thesis's corpus: named Spotify playlists. Tracks are in no order.",
        size="1,054,935 playlists, 10.7 GB to download",
        credit="Piyush Papreja, “Representation, Exploration, and Recommendation of Music"
        " Playlists”, 2019",
        terms=_UNVERIFIED_TERMS,
        url="https://zenodo.org/records/5002584/files/spotifydbdumpshare.sql?download=1",
        memory_gigabytes=10,
        last_year=2019,
        md5="3549b42e207a76ba5c20e650f1cd044e",
    ),
)


def find_corpus(key: str) -> PublicCorpus:
    for corpus in CORPORA:
        if corpus.key == key:
            return corpus
    keys = ", ".join(corpus.key for corpus in CORPORA)
    raise PlayscapeError(f"There is no corpus {key!r}. Choose from {keys}.")
