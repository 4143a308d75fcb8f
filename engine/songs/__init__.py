"""Songs and artists in one vector space: similar ones, splitting a list, and discovery."""
