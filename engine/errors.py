"""Errors whose message is meant for the person using the app."""


class PlayscapeError(Exception):
    """Something a person can put right. The message is one line and names the cause."""


class BadFileError(PlayscapeError):
    """A file that cannot be read as playlists."""

    def __init__(self, file: str, cause: str, where: str | None = None) -> None:
        super().__init__(f"{file}, {where}: {cause}" if where else f"{file}: {cause}")


class OtherFileError(BadFileError):
    """A file of another kind, such as an account download has beside its playlists."""


class UnknownColumnsError(BadFileError):
    """A table that can be read once a person says what its columns hold."""
