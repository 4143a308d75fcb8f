from . import aotm as aotm
from . import archive as archive
from . import mpd as mpd
from . import nowplaying as nowplaying
from . import playlist2vec as playlist2vec
