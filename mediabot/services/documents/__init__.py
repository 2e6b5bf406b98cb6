"""Folders of documents, and a full-text index of each."""

INDEXES = "document-indexes"  # Their folder, in the data folder.
