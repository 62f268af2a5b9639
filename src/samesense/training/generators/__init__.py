"""Seeded generators of training pairs, for the kinds of difference that public sets lack."""
