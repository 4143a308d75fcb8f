"""Recurrent sequence-to-sequence autoencoders, which read a playlist in order."""
