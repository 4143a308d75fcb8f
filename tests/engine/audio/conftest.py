from tests.music import analysed, music, prepared  # noqa: F401
