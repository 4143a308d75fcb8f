"""Commands that read a model: neighbours, queries, comparisons, regions and the map."""
