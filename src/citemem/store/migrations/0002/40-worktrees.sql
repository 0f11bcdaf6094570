-- Where a conversation works, so that its hand-over stays in its own worktree.
ALTER TABLE host_sessions ADD COLUMN worktree TEXT;
ALTER TABLE host_sessions ADD COLUMN branch TEXT;
-- The host's own file of the conversation, which has what the agent says between tool calls.
ALTER TABLE host_sessions ADD COLUMN transcript TEXT;
