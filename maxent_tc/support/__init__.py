"""Small helpers that every stage uses: limits, keywords, progress and the search for plugins."""
