from . import encoder as encoder
from .encoder import BagEncoder as BagEncoder
from .encoder import count_blocks as count_blocks
from .encoder import load as load
from .encoder import select_features as select_features
from .encoder import tf_idf as tf_idf
