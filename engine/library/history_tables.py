"""The tables that format 4 adds."""

FORMAT_4 = ""
