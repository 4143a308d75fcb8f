"""The two front ends: the window and the command line. No algorithm lives here."""
