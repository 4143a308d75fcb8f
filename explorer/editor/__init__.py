"""The playlist editor, in which every tool's result opens as a draft."""
