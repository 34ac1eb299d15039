"""Networks, written once in Keras, and the runtimes that run them."""
