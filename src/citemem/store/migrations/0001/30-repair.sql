-- Keyed hashes of erased sentences and turns, by which an older copy is known in any session.
CREATE TABLE erased (
    profile TEXT NOT NULL,
    hash TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (profile, hash)
);
