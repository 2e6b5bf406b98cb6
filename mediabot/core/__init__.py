"""What every feature stands on: networks, commands, events, rights and the outbox."""
