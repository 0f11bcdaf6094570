"""Files that `citemem connect` copies into a host that is itself written in Python.

Hermes and nanobot pin libraries at versions that ours rule out, so citemem cannot be installed
beside them. These files use the standard library alone, and run `citemem hook` for each event.
"""
