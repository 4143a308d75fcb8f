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


THEMES = {
    "light": Theme(
        dark=False, canvas="#fcfbf8", panel="#f4f3f0", raised="#ffffff", line="#dcdad5",
        text="#1d2030", faint="#666a7a", accent="#4353d9", on_accent="#ffffff", chosen="#dde0f7",
    ),
    "dark": Theme(
        dark=True, canvas="#0a0c14", panel="#12151f", raised="#1c2030", line="#2a2f42",
        text="#e9ebf4", faint="#949ab0", accent="#8fa2ff", on_accent="#0a0c14", chosen="#283054",
    ),
}  # fmt: skip
