"""From words to scores: attributes, features and weights."""
