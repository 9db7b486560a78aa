"""Several annotations of one text."""
