"""The template language: from source text to plain data. docs/templates.md is its reference."""
