import pytest

from engine.sources.spotify.client import Spotify
from tests.engine.sources.loopback import free_port
from tests.engine.sources.simulated_spotify import CLIENT_ID
from tests.engine.sources.surroundings import browse, host, no_keyring, service  # noqa: F401


@pytest.fixture
def spotify(service, library):  # noqa: F811
    with Spotify(library, open_page=browse) as connected:
        connected.connect(CLIENT_ID, free_port())
        yield connected
