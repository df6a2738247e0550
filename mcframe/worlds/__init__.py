"""What a world gives, and each kind of world: a model, a text, a simulator or a log."""
