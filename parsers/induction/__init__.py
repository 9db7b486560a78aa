"""Grammars learned from tag sequences alone."""
