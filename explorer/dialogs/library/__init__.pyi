from .columns import ask_columns as ask_columns
from .history import HistoryDialog as HistoryDialog
from .history import VersionsDialog as VersionsDialog
from .import_report import ImportReportDialog as ImportReportDialog
from .import_report import ask_encoding as ask_encoding
from .paste import PasteDialog as PasteDialog
from .sources import SourcesDialog as SourcesDialog
