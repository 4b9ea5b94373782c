"""Labelled messages on network programmes: does the right answer come out at the end?"""
