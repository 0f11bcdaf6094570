#!/bin/sh
# A tour in a scratch home: learn, see the source, take a correction, undo a mistake.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp "$(dirname "$0")"/*.jsonl "$scratch"
cd "$scratch"
export CITEMEM_HOME="$scratch/home" CITEMEM_PROFILE=default CITEMEM_EMBEDDING_MODEL=none
unset CITEMEM_MODEL CITEMEM_DREAM_MODEL CITEMEM_COMPACTION_MODEL CITEMEM_DATABASE_URL

step() { printf '\n== %s\n' "$1"; }
run() { printf '\n$ %s\n' "$*"; "$@"; }

step "A conversation goes in. Guesses, pasted text and passing moods stay out."
run citemem learn march.jsonl

step "Months later, a correction takes hold."
run citemem learn june.jsonl
run citemem why 1

step "A slip, and its undo."
run citemem forget peanuts | tee forgot.txt
run citemem undo "$(sed -n 's/.*citemem undo \([0-9a-f]*\).*/\1/p' forgot.txt)"

step "The result is plain Markdown, which you can edit."
run cat home/profiles/default/USER.md
run citemem context
