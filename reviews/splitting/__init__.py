"""Which store each part of a message is about. What is not plain is left for its writer to say."""
