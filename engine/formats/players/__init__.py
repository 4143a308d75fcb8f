"""The playlist files of music players and DJ software, and typed lists."""
