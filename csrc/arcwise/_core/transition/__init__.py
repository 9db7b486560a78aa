"""Transition systems, their oracles and their searches."""
