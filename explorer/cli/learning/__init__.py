"""Commands that train, manage and evaluate models, and that analyse and sequence audio."""
