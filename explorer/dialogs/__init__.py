"""Dialogs, prompts and message boxes."""
