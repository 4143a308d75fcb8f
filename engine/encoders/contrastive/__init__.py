"""The default encoder: a bag of feature embeddings, trained with a contrastive loss (InfoNCE)."""
