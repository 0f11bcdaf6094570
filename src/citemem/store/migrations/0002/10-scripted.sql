-- A program sent this prompt, so it may hold anyone's words. Its rules wait for review.
ALTER TABLE turns ADD COLUMN scripted BIGINT NOT NULL DEFAULT 0;
