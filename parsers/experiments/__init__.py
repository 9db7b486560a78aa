"""Many trainings on one treebank: cross-validation, and the search for settings."""
