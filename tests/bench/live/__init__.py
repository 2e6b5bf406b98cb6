"""What people feel from a bot at its default settings, on real IRC servers."""
