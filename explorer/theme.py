"""The colours of the light and the dark theme."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Theme:
    dark: bool
    canvas: str
    """Behind the map."""
    panel: str
    raised: str
    line: str
    text: str
    faint: str
    accent: str
    on_accent: str
    chosen: str
    """Behind a selected row."""
    alarm: str
    categories: str
    """Twelve colours that stay apart under colour blindness, the most distinct first."""
    ramp: str
    """A sequential palette, from low to high values, in steps of lightness."""
    other: str
    unknown: str


THEMES = {
    "light": Theme(
        dark=False, canvas="#fcfbf8", panel="#f4f3f0", raised="#ffffff", line="#dcdad5",
        text="#1d2030", faint="#666a7a", accent="#4353d9", on_accent="#ffffff", chosen="#dde0f7",
        alarm="#b3261e", other="#8b8d99", unknown="#c8c8cc",
        categories="#169eb4 #621662 #f89e00 #8752d2 #9e7000 #ca87ff"
        " #266287 #4b4b00 #da6278 #00d280 #ac1652 #1e269e",
        ramp="#e3b52a #8fae3a #2f9a76 #22789a #3a4f9e #3d1a66",
    ),
    "dark": Theme(
        dark=True, canvas="#0a0c14", panel="#12151f", raised="#1c2030", line="#2a2f42",
        text="#e9ebf4", faint="#949ab0", accent="#8fa2ff", on_accent="#0a0c14", chosen="#283054",
        alarm="#ff9b8f", other="#9a9db0", unknown="#4a4f63",
        categories="#0f70da #f8e82d #c33c26 #00caff #00ac80 #78ffe8"
        " #bc8726 #ff78bc #9ec300 #a54b9e #ffbc96 #9687ff",
        ramp="#5548c8 #3d82d2 #2faeb0 #5fce7e #b5dd4b #fdf06a",
    ),
}  # fmt: skip
