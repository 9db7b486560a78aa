"""Models for text that is unlike the treebank."""
