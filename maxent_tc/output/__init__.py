"""Whatever is written or shown: files, tables, charts and the language of messages."""
