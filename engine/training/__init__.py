"""Makes models: by training, from given vectors, or from an export. Also estimates the cost."""
