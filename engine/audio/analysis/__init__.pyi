from . import pipeline as pipeline
from .decoding import Samples as Samples
from .decoding import UnusableFileError as UnusableFileError
from .decoding import decode as decode
from .metadata import FileMetadata as FileMetadata
from .pipeline import AnalysisReport as AnalysisReport
from .pipeline import analyse as analyse
from .pipeline import analyse_file as analyse_file
