"""The web server: one login in front of Dagster and our own pages."""
