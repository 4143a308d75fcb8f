"""Text that the window and the command line share, by subject."""
