"""What makes a document a paper: its identifiers, its authors' names and its `Reference`."""
