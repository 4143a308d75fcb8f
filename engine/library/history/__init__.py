"""Changes that can be undone: saving, merging and removing, and the undo log behind them."""
