-- A row's name on every computer, and whether the sync folder has it. store/synced.py explains it.
CREATE TABLE synced (
    profile TEXT NOT NULL,
    uid TEXT NOT NULL,
    kind TEXT NOT NULL,
    id BIGINT NOT NULL,
    stamp BIGINT,
    doc TEXT,
    head BIGINT NOT NULL,
    received BIGINT NOT NULL,
    edits BIGINT NOT NULL,
    altered BIGINT NOT NULL,
    file BIGINT NOT NULL,
    -- JSON. It never holds remembered text.
    extra TEXT NOT NULL,
    PRIMARY KEY (profile, uid)
);
CREATE INDEX synced_by_row ON synced (profile, kind, id);
CREATE INDEX synced_by_file ON synced (profile, file);
CREATE INDEX synced_by_stamp ON synced (profile, stamp) WHERE stamp IS NOT NULL;
CREATE INDEX synced_by_doc ON synced (profile, doc, head) WHERE doc IS NOT NULL;
CREATE INDEX synced_altered ON synced (profile, altered) WHERE altered = 1;
-- The files of the sync folder that this computer has read or written.
CREATE TABLE sync_files (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    path TEXT NOT NULL,
    state TEXT NOT NULL,
    stat TEXT NOT NULL,
    seal TEXT NOT NULL,
    records BIGINT NOT NULL,
    PRIMARY KEY (profile, id)
);
CREATE UNIQUE INDEX sync_files_by_path ON sync_files (profile, path);
CREATE INDEX sync_files_by_state ON sync_files (profile, state);
CREATE INDEX texts_by_hash ON texts (profile, hash);
