"""Immutable, fingerprinted versions of tables and models."""
