"""Text to Plan.

A call on an open task needs `plan` alone, so this package imports nothing by itself.
"""
