-- The search index. All of it can be rebuilt from facts, turns and summaries.

-- A fact, or a passage of a turn or summary. store/search.py explains `key`.
CREATE TABLE entries (
    profile TEXT NOT NULL,
    key BIGINT NOT NULL,
    -- The order of indexing, which embedding follows.
    serial BIGINT NOT NULL,
    item BIGINT NOT NULL,
    start BIGINT NOT NULL,
    stop BIGINT NOT NULL,
    at BIGINT,
    -- A turn's role, or a fact's level.
    kind TEXT NOT NULL,
    -- The terms of the speaker's name.
    speaker TEXT NOT NULL,
    -- How many terms it has, how many names and numbers, and the flags of recall/entries.py.
    size BIGINT NOT NULL,
    specifics BIGINT NOT NULL,
    flags BIGINT NOT NULL,
    -- How many of a user's terms no earlier entry held.
    novel BIGINT NOT NULL,
    PRIMARY KEY (profile, key)
);
CREATE INDEX entries_by_serial ON entries (profile, serial);
CREATE INDEX entries_by_time ON entries (profile, at, key);

CREATE TABLE speakers (
    profile TEXT NOT NULL,
    term TEXT NOT NULL,
    PRIMARY KEY (profile, term)
);
