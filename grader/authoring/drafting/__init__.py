"""Drafts an assignment from its reference: `grade new NAME --from reference.py`."""
