"""Tagging: UPOS, XPOS, FEATS and lemmas."""
