"""Track dedup (record linkage): which spellings are one track. `dedup` links by exact keys,
`fuzzy_match` and `fuzzy_merge` do fuzzy matching, and `unmerge` splits tracks again.
"""
