"""Training NAS's head, on embeddings that stay frozen."""
