from .chooser import PlaylistChooser as PlaylistChooser
from .panel import EditorPanel as EditorPanel
