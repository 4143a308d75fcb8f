from . import compare as compare
from . import duplicates as duplicates
from . import genres as genres
from . import map_ as map_
from . import neighbours as neighbours
from . import query as query
from . import regions as regions
