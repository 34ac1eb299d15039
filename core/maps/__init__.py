"""What people see of self-organizing maps: studies of a garment, the atlas, and their plots."""
