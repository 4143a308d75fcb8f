"""Track dedup (record linkage): which spellings are one track. `dedup` links by exact keys,
`fuzzy_match` and `fuzzy_merge` do fuzzy matching, and `unmerge` splits tracks again.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
