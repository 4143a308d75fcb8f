"""Long tables, with one row for each entry of a playlist: CSV, Parquet and JSON rows."""
