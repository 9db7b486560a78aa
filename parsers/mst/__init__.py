"""Graph-based parsing."""
