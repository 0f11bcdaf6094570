CREATE TABLE format (version BIGINT NOT NULL);
INSERT INTO format VALUES (0);

-- The one table that is read across profiles: their names, and which need a worker.
CREATE TABLE directory (
    profile TEXT PRIMARY KEY REFERENCES profiles ON DELETE CASCADE,
    -- Raised by every transaction that writes.
    revision BIGINT NOT NULL DEFAULT 1,
    -- The revision that a worker last dealt with, when it did, and when to look again regardless.
    settled BIGINT NOT NULL DEFAULT 0,
    visited BIGINT NOT NULL DEFAULT 0,
    due BIGINT NOT NULL DEFAULT 0,
    -- How many visits in a row have failed or died. While any have, a write does not hasten the next.
    failures BIGINT NOT NULL DEFAULT 0
) WITH (fillfactor = 50);
CREATE POLICY listing ON directory FOR SELECT USING (true);
