"""The window's state, as QObjects with change signals. Widgets observe it."""
