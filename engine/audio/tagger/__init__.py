"""The musicnn auto-tagger: its network in torch, and its pretrained weights."""
