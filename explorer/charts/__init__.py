"""Plots of scores and of the library, for dialogs and for files."""
