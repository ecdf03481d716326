"""The PKB as someone looks through it: a page of a list at a time, and a part of a document."""
