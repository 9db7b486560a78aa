"""Transition-based parsing."""
