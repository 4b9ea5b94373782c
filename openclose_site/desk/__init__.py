"""Where staff act: each page shows what an action would do, then calls it."""
