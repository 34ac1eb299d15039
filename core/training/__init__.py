"""The one Keras trainer, which runs in a child process."""
