"""Readers and writers of the files that people keep plans in. No Django."""
