"""Hooks, MCP and plug-ins for other agents."""
