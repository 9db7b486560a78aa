"""What all parsers share: labels, constraints, given arcs and guides."""
