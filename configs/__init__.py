"""Presets and feature templates, as YAML."""
