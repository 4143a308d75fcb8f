from .musicnn import Musicnn as Musicnn
from .weights import get_weights as get_weights
from .weights import has_weights as has_weights
from .weights import read_weights as read_weights
