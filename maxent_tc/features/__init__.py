"""Text to sparse rows: `text` finds the terms, and `template` says what they are worth."""
