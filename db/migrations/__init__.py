"""Alembic migrations, which run when a workspace is opened."""
