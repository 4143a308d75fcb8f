"""Sources of playlists other than the user's files: the sample, public corpora and Spotify."""
