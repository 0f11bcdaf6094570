-- The keys that hold each term. Under row-level security the planner will not use a GIN index on
-- `entry_terms`, since its operator is not leakproof, but it will use a B-tree.
CREATE TABLE term_keys (
    profile TEXT NOT NULL REFERENCES profiles ON DELETE CASCADE,
    term TEXT NOT NULL,
    key BIGINT NOT NULL,
    PRIMARY KEY (profile, term, key)
);

ALTER TABLE entry_terms NO FORCE ROW LEVEL SECURITY;
INSERT INTO term_keys SELECT profile, unnest(tsvector_to_array(terms)), key FROM entry_terms;
ALTER TABLE entry_terms FORCE ROW LEVEL SECURITY;
