"""Settings: declared once in `sections/`, read from a file that the bot never rewrites."""
