"""The IRC protocol and the state of a network, with no sockets and no clock."""
