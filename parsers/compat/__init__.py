"""Translations of other parsers' command lines and files into arcwise's settings."""
