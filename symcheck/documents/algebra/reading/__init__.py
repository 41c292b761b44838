"""From a member with names in it to a `sketch`, before it is known what they stand for."""
