"""Testing an author's function against a proved formula. A test is never a proof."""
