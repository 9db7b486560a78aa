"""Whole models: the kinds of stage, their stored form, and running them over input."""
