from . import common as common
from . import extend as extend
from . import generate as generate
from . import make as make
from . import order as order
from . import tidy as tidy
from . import tools as tools
