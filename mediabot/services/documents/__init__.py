"""Folders of documents, and a full-text index of each."""
