CREATE TABLE runs (
    profile TEXT NOT NULL,
    id BIGINT NOT NULL,
    status TEXT NOT NULL,
    proposer TEXT NOT NULL,
    started BIGINT NOT NULL,
    finished BIGINT,
    archived BIGINT NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (profile, id)
);

-- A run's trace. The input is kept as turn numbers; `reply` and `text` are erasable.
CREATE TABLE batches (
    profile TEXT NOT NULL,
    run BIGINT NOT NULL,
    id BIGINT NOT NULL,
    -- read, failed or aside.
    outcome TEXT NOT NULL,
    -- A JSON list.
    turns TEXT NOT NULL,
    seq BIGINT,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    error TEXT,
    reply TEXT NOT NULL,
    PRIMARY KEY (profile, run, id)
);

CREATE TABLE verdicts (
    profile TEXT NOT NULL,
    run BIGINT NOT NULL,
    batch BIGINT NOT NULL,
    id BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    reason TEXT NOT NULL,
    message TEXT NOT NULL,
    fact BIGINT,
    text TEXT NOT NULL,
    PRIMARY KEY (profile, run, batch, id)
);
