"""Plans from files into playbooks and programmes, and out again."""
