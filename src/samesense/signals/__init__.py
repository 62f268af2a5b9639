"""Measures of a pair, one a file: pairs in, numbers out."""
