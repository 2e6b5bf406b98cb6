"""Brings another program's data into the bot's database. A running bot loads none of this."""
