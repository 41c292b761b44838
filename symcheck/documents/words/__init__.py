"""What the English around a formula says about it: `cues` and `wording` hold the phrases."""
