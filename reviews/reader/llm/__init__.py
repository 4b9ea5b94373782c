"""A language model as the reader of site notes. See docs/language-model.md."""
