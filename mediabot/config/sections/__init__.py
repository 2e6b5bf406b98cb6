"""The core's own settings. A feature declares its settings in its folder."""
