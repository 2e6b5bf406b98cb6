"""The console: what bot accounts may see of the bot's data. It changes none of it."""
