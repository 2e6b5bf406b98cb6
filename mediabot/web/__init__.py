"""The web process: the public dashboard, a hub's ingest, and the console."""
