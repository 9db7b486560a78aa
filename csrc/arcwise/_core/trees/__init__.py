"""Trees as such."""
