"""Arc diagrams of sentences, for a terminal or as SVG."""
