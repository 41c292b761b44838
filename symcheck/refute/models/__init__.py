"""The search for instances. It may be wrong: whatever it finds is checked again."""
