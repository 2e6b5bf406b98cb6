"""What a console page is made of. Only the web process loads it."""
