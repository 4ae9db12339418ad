"""Bundled models and the sample corpus."""
