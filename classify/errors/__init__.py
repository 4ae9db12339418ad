"""Realistic errors planted in good sentences, after GenERRate (Foster and Andersen 2009)."""
