"""Everything that writes a note, a change or a reading. Each action owns its transaction."""
