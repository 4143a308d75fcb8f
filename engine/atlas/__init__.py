"""What a model's map means: genres, named regions, and facts about each playlist.

All of it is derived from a model and its library, and is built again when it is missing.
"""
