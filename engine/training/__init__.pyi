from .estimates import Estimate as Estimate
from .estimates import LibrarySize as LibrarySize
from .estimates import estimate as estimate
from .exchange import EXPORT_REVEALS as EXPORT_REVEALS
from .exchange import export_model as export_model
from .exchange import import_model as import_model
from .pipeline import model_from_vectors as model_from_vectors
from .pipeline import train as train
