from . import discover as discover
from . import similar as similar
from . import split as split
from . import tracks as tracks
