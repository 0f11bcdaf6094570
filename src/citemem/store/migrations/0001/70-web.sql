-- A server's credentials. They belong to no profile, so `profile` holds a reserved key.
CREATE TABLE tokens (
    profile TEXT NOT NULL,
    id TEXT NOT NULL,
    -- SHA-256 of the secret, which is random and so needs no stretching.
    hash TEXT NOT NULL,
    -- person or agent; link or browser for signing in to the dashboard.
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    -- A JSON list of names, in which * stands for every profile.
    profiles TEXT NOT NULL,
    -- The token that a browser signed in with, and is revoked with.
    parent TEXT,
    created BIGINT NOT NULL,
    expires BIGINT,
    rate_limit BIGINT NOT NULL,
    -- The requests that servers have claimed in one minute.
    minute BIGINT NOT NULL DEFAULT 0,
    claimed BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (profile, id)
);
CREATE UNIQUE INDEX tokens_by_hash ON tokens (profile, hash);
