from . import apple_activity as apple_activity
from . import lastfm as lastfm
from . import listenbrainz as listenbrainz
from . import spotify_account as spotify_account
from . import spotify_history as spotify_history
from .plays import REPEATED as REPEATED
