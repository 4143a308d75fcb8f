"""Sources of playlists other than the user's files: the sample, public corpora and Spotify."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
