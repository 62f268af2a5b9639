"""Marking short answers, with any method. Importing this package loads nothing heavy."""
