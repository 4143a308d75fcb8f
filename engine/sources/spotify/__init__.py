"""Spotify's Web API: sign-in, fetching, crawling and saving, all through `client.Spotify`."""
