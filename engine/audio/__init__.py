"""Music files by their sound: analysis into tagged segments, transition prediction, and flows.

"Tags" are the tagger's outputs. A file's own ID3 or Vorbis fields are its metadata.
"""
