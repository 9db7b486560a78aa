"""Tree decoders, which know scores and no words."""
