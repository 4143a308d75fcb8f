from .chooser import PlaylistChooser as PlaylistChooser
from .panel import EditorPanel as EditorPanel
from .split_panel import SplitPanel as SplitPanel
