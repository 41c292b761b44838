"""Proved theorems as LaTeX, a web page and Markdown.

Terms become formulas (`printer`), theorems become format-neutral outlines (`outline`, `book`),
each format renders those into files (`formats`), and `folder` puts the files in place.
"""
