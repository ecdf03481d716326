"""What a model is shown, and the ledger of the ids that it may cite."""
