"""The query language: parser, query plan, filters, ranking and completion; and track search."""
