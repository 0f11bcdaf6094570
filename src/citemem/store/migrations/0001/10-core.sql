-- Times are microseconds since 1970, UTC. Every key starts with the profile.

CREATE TABLE profiles (
    profile TEXT PRIMARY KEY,
    created BIGINT NOT NULL,
    hash_key TEXT NOT NULL,
    frozen BIGINT,
    -- Raised by every erasure, so that a job which read before it cannot commit after it.
    epoch BIGINT NOT NULL DEFAULT 0
);

-- Small named values: counters, how far an index has come, a profile's settings on a server.
CREATE TABLE marks (
    profile TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (profile, name)
);

CREATE TABLE personas (
    profile TEXT NOT NULL,
    name TEXT NOT NULL,
    archived BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (profile, name)
);

CREATE TABLE project_aliases (
    profile TEXT NOT NULL,
    alias TEXT NOT NULL,
    project TEXT NOT NULL,
    birthmark TEXT NOT NULL,
    PRIMARY KEY (profile, alias)
);

CREATE TABLE sessions (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    host TEXT NOT NULL,
    project TEXT,
    persona TEXT,
    automated BIGINT NOT NULL DEFAULT 0,
    started BIGINT,
    last_at BIGINT,
    last_turn BIGINT NOT NULL DEFAULT 0,
    -- The last turn that a summary covers, and the tokens that have come since.
    compacted BIGINT NOT NULL DEFAULT 0,
    loose_tokens BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (profile, id)
);
CREATE UNIQUE INDEX sessions_by_name ON sessions (profile, name, host);

CREATE TABLE turns (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    session BIGINT NOT NULL,
    role TEXT NOT NULL,
    speaker TEXT,
    ref TEXT,
    at BIGINT,
    utc_offset BIGINT NOT NULL DEFAULT 0,
    recorded BIGINT NOT NULL,
    project TEXT,
    persona TEXT,
    -- waiting, read or aside; NULL for a turn that Dream never learns from.
    dream TEXT,
    failures BIGINT NOT NULL DEFAULT 0,
    -- Out of Dream and prompts: a cache of the live `hide` operations.
    hidden BIGINT NOT NULL DEFAULT 0,
    -- Keyed, and kept through erasure, so that importing again does not bring the text back.
    hash TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (profile, id)
);
CREATE INDEX turns_by_session ON turns (profile, session, id);
CREATE UNIQUE INDEX turns_by_ref ON turns (profile, session, ref) WHERE ref IS NOT NULL;
CREATE INDEX turns_waiting ON turns (profile, at, id) WHERE dream = 'waiting';
CREATE INDEX turns_aside ON turns (profile, id) WHERE dream = 'aside';
CREATE INDEX turns_hidden ON turns (profile, id) WHERE hidden = 1;

CREATE TABLE summaries (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    session BIGINT,
    first_turn BIGINT,
    last_turn BIGINT,
    project TEXT,
    at BIGINT,
    hash TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (profile, id)
);
CREATE INDEX summaries_by_session ON summaries (profile, session, id);
CREATE INDEX summaries_by_hash ON summaries (profile, hash);

CREATE TABLE changes (
    profile TEXT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (profile, seq)
);
CREATE UNIQUE INDEX changes_by_id ON changes (profile, id);

-- Erasure empties `body` and keeps the keyed hash of its normalised form.
CREATE TABLE texts (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    hash TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (profile, id)
);

-- An operation concerns one lineage, one block or (with neither) the transcript.
CREATE TABLE ops (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    version BIGINT NOT NULL,
    kind TEXT NOT NULL,
    lineage BIGINT,
    block BIGINT,
    fact BIGINT,
    -- The operation that an `off` switches off.
    target BIGINT,
    text BIGINT,
    said BIGINT,
    -- JSON. It never holds remembered text, so erasure need not touch it.
    data TEXT NOT NULL,
    -- A cache of replay.
    live BIGINT NOT NULL DEFAULT 1,
    PRIMARY KEY (profile, id)
);
CREATE INDEX ops_by_change ON ops (profile, seq, id);
CREATE INDEX ops_by_lineage ON ops (profile, lineage, id) WHERE lineage IS NOT NULL;
CREATE INDEX ops_by_block ON ops (profile, block, id) WHERE block IS NOT NULL;
CREATE INDEX ops_on_transcript ON ops (profile, id) WHERE lineage IS NULL AND block IS NULL;

CREATE TABLE evidence (
    profile TEXT NOT NULL,
    op BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    start BIGINT NOT NULL,
    stop BIGINT NOT NULL,
    PRIMARY KEY (profile, op, turn, start, stop)
);
CREATE INDEX evidence_by_turn ON evidence (profile, turn);

-- The three tables below are caches of replay.

CREATE TABLE facts (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    lineage BIGINT NOT NULL,
    status TEXT NOT NULL,
    doc TEXT NOT NULL,
    target TEXT NOT NULL,
    kind TEXT NOT NULL,
    topic TEXT NOT NULL,
    project TEXT,
    persona TEXT,
    speaker TEXT,
    level TEXT NOT NULL,
    basis TEXT NOT NULL,
    said BIGINT,
    sources BIGINT NOT NULL,
    valid_from BIGINT,
    valid_until BIGINT,
    superseded_by BIGINT,
    reason TEXT,
    replaces TEXT NOT NULL,
    slot TEXT,
    slot_value TEXT,
    -- Evidence from operations before this one is history: a person has reworded the fact since.
    since_op BIGINT NOT NULL,
    -- The latest change to the lineage, from which indexes and files catch up.
    changed BIGINT NOT NULL,
    hash TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (profile, id)
);
CREATE INDEX facts_by_status ON facts (profile, status, id);
CREATE INDEX facts_by_lineage ON facts (profile, lineage);
CREATE INDEX facts_by_hash ON facts (profile, hash);
CREATE INDEX facts_by_change ON facts (profile, changed);

CREATE TABLE tombstones (
    profile TEXT NOT NULL,
    lineage BIGINT NOT NULL,
    op BIGINT NOT NULL,
    fact BIGINT NOT NULL,
    reason TEXT NOT NULL,
    at BIGINT,
    project TEXT,
    persona TEXT,
    slot TEXT,
    slot_value TEXT,
    hash TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (profile, lineage, op)
);
CREATE INDEX tombstones_by_op ON tombstones (profile, op);

CREATE TABLE blocks (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    doc TEXT NOT NULL,
    position TEXT NOT NULL,
    lineage BIGINT,
    source TEXT,
    PRIMARY KEY (profile, id)
);
CREATE INDEX blocks_by_doc ON blocks (profile, doc);
