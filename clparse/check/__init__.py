"""Diagnosis of one report, and requirements."""
