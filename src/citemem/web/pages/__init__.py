"""The dashboard: pages that work as plain links and forms, which htmx makes smooth."""
