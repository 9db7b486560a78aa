"""Finds likely errors in a treebank."""
