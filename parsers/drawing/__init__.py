"""Arc diagrams of sentences, for a terminal, as SVG, or for LaTeX."""
