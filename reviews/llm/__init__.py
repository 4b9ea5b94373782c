"""What a language model's calls keep in the database. The rest is in reviews/reader/llm."""
