-- Whatever code takes words out of a row, the next sync must carry that to the other computers.
CREATE TRIGGER turns_altered AFTER UPDATE OF text, speaker, metadata ON turns
WHEN (OLD.text, OLD.speaker, OLD.metadata) IS NOT (NEW.text, NEW.speaker, NEW.metadata) BEGIN
    UPDATE synced SET altered = 1 WHERE profile = OLD.profile AND kind = 'turns' AND id = OLD.id;
END;
CREATE TRIGGER turns_deleted AFTER DELETE ON turns BEGIN
    UPDATE synced SET altered = 1 WHERE profile = OLD.profile AND kind = 'turns' AND id = OLD.id;
END;
CREATE TRIGGER summaries_altered AFTER UPDATE OF text ON summaries WHEN OLD.text <> NEW.text BEGIN
    UPDATE synced SET altered = 1 WHERE profile = OLD.profile AND kind = 'summaries' AND id = OLD.id;
END;
CREATE TRIGGER summaries_deleted AFTER DELETE ON summaries BEGIN
    UPDATE synced SET altered = 1 WHERE profile = OLD.profile AND kind = 'summaries' AND id = OLD.id;
END;
CREATE TRIGGER texts_altered AFTER UPDATE OF body ON texts WHEN OLD.body <> NEW.body BEGIN
    UPDATE synced SET altered = 1 WHERE profile = OLD.profile AND kind = 'ops' AND id = OLD.id;
END;
CREATE TRIGGER ops_altered AFTER UPDATE OF data ON ops WHEN OLD.data <> NEW.data BEGIN
    UPDATE synced SET altered = 1 WHERE profile = OLD.profile AND kind = 'ops' AND id = OLD.id;
END;
-- Sessions and sets of metadata travel inside the rows that use them. A mark names each that changed.
CREATE TRIGGER sessions_altered AFTER UPDATE OF name ON sessions WHEN EXISTS (SELECT 1 FROM synced) BEGIN
    INSERT OR IGNORE INTO marks VALUES (OLD.profile, 'sync.altered.session.' || OLD.id, '');
END;
CREATE TRIGGER sessions_deleted AFTER DELETE ON sessions WHEN EXISTS (SELECT 1 FROM synced) BEGIN
    INSERT OR IGNORE INTO marks VALUES (OLD.profile, 'sync.altered.session.' || OLD.id, '');
END;
CREATE TRIGGER metadata_deleted AFTER DELETE ON metadata WHEN EXISTS (SELECT 1 FROM synced) BEGIN
    INSERT OR IGNORE INTO marks VALUES (OLD.profile, 'sync.altered.metadata.' || OLD.id, '');
END;
