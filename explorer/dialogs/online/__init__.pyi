from .corpus import CorpusDialog as CorpusDialog
from .spotify import SpotifyDialog as SpotifyDialog
