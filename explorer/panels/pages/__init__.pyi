from .details import DetailsPanel as DetailsPanel
from .summary import SummaryPanel as SummaryPanel
