"""Checks a finished document against its corpus.

Unlike a reply, a document reports no actions of its author's, holds targets and numbering beside
its facts, and has a corpus in which almost any number stands somewhere. So a figure is matched by
what it is said to be the figure of.
"""

from tracejury.scoring._faithfulness._document._verifier import document_judgements

__all__ = ["document_judgements"]
