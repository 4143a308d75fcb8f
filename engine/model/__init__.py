"""A trained model: its vectors, neighbour index and map, and how it is built and kept."""
