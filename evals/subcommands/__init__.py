"""The parts of `manage.py evals`. Each module has its help, `add_arguments` and `run`."""
