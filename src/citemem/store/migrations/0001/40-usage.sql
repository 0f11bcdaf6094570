-- Model calls, summed by UTC day. Money is in billionths of a US dollar, for priced calls only.
CREATE TABLE model_usage (
    profile TEXT NOT NULL,
    day TEXT NOT NULL,
    source TEXT NOT NULL,
    model TEXT NOT NULL,
    calls BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    nanodollars BIGINT NOT NULL,
    unpriced_calls BIGINT NOT NULL,
    PRIMARY KEY (profile, day, source, model)
);
