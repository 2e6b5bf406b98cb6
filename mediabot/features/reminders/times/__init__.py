"""Reads when a reminder is for, in English or French. A time is right, or refused with the reason.

`pieces` has the grammar. `phrases` finds the pieces around a reminder's text, and `leftovers`
checks that the text holds no more of them. `moments` turns them into an instant, with `repeats`.
"""
