-- What each conversation in a host has been given, so that nothing is repeated. No text is here.
CREATE TABLE host_sessions (
    profile TEXT NOT NULL,
    host TEXT NOT NULL,
    name TEXT NOT NULL,
    project TEXT,
    seen BIGINT NOT NULL,
    ended BIGINT NOT NULL,
    -- The last change to memory that the conversation has been told of.
    seq BIGINT NOT NULL,
    -- Differs after the host has compacted the conversation, in hosts that do not say so.
    history TEXT NOT NULL,
    -- Keys such as f12 and t345, between spaces.
    shown TEXT NOT NULL,
    PRIMARY KEY (profile, host, name)
);
