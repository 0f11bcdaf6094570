-- Terms arrive folded and stemmed, so the tokenizer only splits at spaces. The rowid is the key.
CREATE VIRTUAL TABLE entry_terms USING fts5(terms, tokenize = ascii, detail = none, columnsize = 0);

CREATE TABLE entry_vectors (
    -- Never reused, so that a reader can load just the rows that it lacks.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key BIGINT NOT NULL UNIQUE,
    -- One signed byte for each dimension.
    sentence BLOB NOT NULL,
    words BLOB NOT NULL
);
