"""The graph parser's pruning, scoring and learning."""
