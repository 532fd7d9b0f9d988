"""The command line. Each command is a module with `add_arguments(parser)` and `run(arguments)`."""
