"""The ways in: the command line and the MCP server."""
