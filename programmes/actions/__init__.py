"""Everything that writes a playbook or a programme. Each action owns its transaction."""
