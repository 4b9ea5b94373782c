"""The checklist of a new installation, and the playbooks that it can start with."""
