-- A program's own labels. The rows that share an id came in one call, and are a set.
CREATE TABLE metadata (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    name TEXT NOT NULL,
    -- JSON.
    value TEXT NOT NULL,
    PRIMARY KEY (profile, id, name)
);
CREATE INDEX metadata_by_name ON metadata (profile, name);

-- The id of a set. An assertion lists its sets in `ops.data`.
ALTER TABLE turns ADD COLUMN metadata BIGINT;
CREATE INDEX turns_by_metadata ON turns (profile, metadata) WHERE metadata IS NOT NULL;
