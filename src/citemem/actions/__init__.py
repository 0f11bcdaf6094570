"""One function for each thing that a user can do. The surfaces and `Memory` call only these.

An action takes an open profile and plain arguments, and returns records. It takes the locks, takes
in hand edits and spooled turns, and obeys the freeze and the off switches, so its caller need not.

This file imports nothing, so that a hook loads only the actions that it uses.
"""
