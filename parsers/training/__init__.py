"""From treebanks and settings to a model."""
