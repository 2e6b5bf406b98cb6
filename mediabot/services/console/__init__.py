"""The console, as the bot serves it on its control socket: logins, pages and forms."""
