"""The console's side of the web process, which passes each request on to the bot."""
