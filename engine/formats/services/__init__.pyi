from . import spotify_account as spotify_account
