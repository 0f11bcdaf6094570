#!/bin/sh
# nanobot, with its model already set up, remembers from one session to the next.
set -e
citemem connect nanobot
nanobot agent --session cli:monday --message "I'm allergic to peanuts."
nanobot agent --session cli:friday --message "What can I cook tonight?"
