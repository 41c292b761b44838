"""The one term language: what was written, before anything is simplified."""
