"""Fitting and training. The only part of the package that imports torch, and only when asked."""
