"""Encoders, which turn a playlist into a vector (an embedding). `registry` lists them."""
