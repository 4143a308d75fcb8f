from . import encoder as encoder
from .encoder import SequenceEncoder as SequenceEncoder
