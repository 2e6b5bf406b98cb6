"""One network, from its connection to its outbox."""
