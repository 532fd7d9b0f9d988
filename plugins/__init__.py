"""The first-party plugins: everything that needs a package beyond the standard library.

Each module is an entry point, uses only what any plugin can use, and imports its library on
first use.
"""
