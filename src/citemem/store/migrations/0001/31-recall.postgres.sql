CREATE TABLE entry_terms (
    profile TEXT NOT NULL REFERENCES profiles ON DELETE CASCADE,
    key BIGINT NOT NULL,
    terms TSVECTOR NOT NULL,
    PRIMARY KEY (profile, key)
);

-- Each profile chooses its model, so the number of dimensions is left open.
CREATE TABLE entry_vectors (
    profile TEXT NOT NULL REFERENCES profiles ON DELETE CASCADE,
    key BIGINT NOT NULL,
    sentence HALFVEC NOT NULL,
    words BYTEA NOT NULL,
    PRIMARY KEY (profile, key)
);
ALTER TABLE entry_vectors ALTER sentence SET STORAGE MAIN, ALTER sentence SET STATISTICS 0;
