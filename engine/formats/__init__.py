"""Reads playlist files into arrays, and writes them. `registry` lists the formats."""
