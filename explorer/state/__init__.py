"""What the widgets observe."""
