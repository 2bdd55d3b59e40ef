"""Folders with a kustomization: the real Kustomize builds them, and their files say where each field was written."""
