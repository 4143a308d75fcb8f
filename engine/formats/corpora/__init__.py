"""The files of public playlist corpora, as they were published."""
