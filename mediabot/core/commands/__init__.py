"""How a command is declared, parsed, allowed and run."""
