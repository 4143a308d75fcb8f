"""Spotify's Web API: sign-in, fetching, crawling and saving, all through `client.Spotify`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
