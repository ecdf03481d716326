"""Reading an exported report back, as its reader sees it."""
