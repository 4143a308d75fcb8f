"""Music files by their sound: analysis into tagged segments, transition prediction, and flows.

"Tags" are the tagger's outputs. A file's own ID3 or Vorbis fields are its metadata.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
