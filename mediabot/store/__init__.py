"""The schema, its migrations, and queries. A query is a function of a connection."""
