"""Signing in: single sign-on, passwords, invitations, and whose login is whose."""
