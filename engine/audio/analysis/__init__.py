"""From music files to stored sounds: decoding, segmentation, tagging, tempo, and albums."""
