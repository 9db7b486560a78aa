"""Files, storage, settings and threads: what knows nothing of language."""
