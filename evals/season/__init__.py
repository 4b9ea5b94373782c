"""A season played through the real product, against progress that it cannot see."""
