"""From running text to tokens and sentences, and back."""
