"""What several features share. A service has no commands."""
