"""Parsers combined: by voting, and by stacking."""
