"""What the training of every parser shares."""
