"""Adapters for other tools. None imports its tool, and each decides by the verdict."""
