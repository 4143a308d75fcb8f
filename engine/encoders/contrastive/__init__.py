"""The default encoder: a bag of feature embeddings, trained with a contrastive loss (InfoNCE)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
