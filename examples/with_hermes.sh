#!/bin/sh
# Hermes, with its model already set up, remembers from one chat to the next.
set -e
citemem connect hermes
hermes chat --quiet --query "I'm allergic to peanuts."
hermes chat --quiet --query "What can I cook tonight?"
