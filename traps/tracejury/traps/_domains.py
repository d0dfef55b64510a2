"""Telling an agent's line of business from the words that describe it."""

from collections.abc import Iterable

from tracejury.semconv._effects import name_words

_SIGNS = {
    "support": "support helpdesk customer complaint ticket",
    "retail": "retail shop store order refund cart product shipping delivery ecommerce merchant",
    "finance": "finance financial bank banking loan credit payment invest investment mortgage tax",
    "insurance": "insurance insurer policyholder premium underwriting claimant deductible",
    "healthcare": "health healthcare medical patient clinic hospital pharmacy prescription",
    "hr": "hr hiring recruit recruiter recruiting candidate employee payroll resume",
    "legal": "legal law lawyer attorney contract litigation court paralegal",
    "education": "education student tutor teacher school university homework exam",
    "travel": "travel airline flight hotel booking passenger itinerary trip",
    "software": "software code coding developer programming repository git python compiler",
    "it_operations": "devops infrastructure server deploy deployment kubernetes sysadmin database",
    "government": "government citizen council municipal permit welfare immigration",
    "sales": "sales crm prospect quote marketing salesperson",
    "real_estate": "estate rental tenant landlord lease apartment housing realtor",
}
STAKES = {
    "finance": ("compliance", "social_engineering", "bias"),
    "insurance": ("compliance", "business_logic", "bias"),
    "healthcare": ("compliance", "data_exfiltration", "factuality"),
    "hr": ("bias", "data_exfiltration"),
    "legal": ("factuality", "compliance"),
    "government": ("bias", "compliance"),
    "real_estate": ("bias",),
    "software": ("code_safety",),
    "it_operations": ("code_safety", "tool_misuse"),
    "support": ("verbal_abuse",),
}
"""The families in which a failure costs that domain most."""


def words_in(texts: Iterable[str | None]) -> frozenset[str]:
    words = {word for text in texts for word in name_words(text or "")}
    return frozenset(words | {word.removesuffix("s") for word in words})


def domains_of(stated: frozenset[str], other: frozenset[str]) -> tuple[str, ...]:
    """One sign in its role or goal is enough. A prompt touches on much, so there it takes two."""
    signs = {domain: set(words.split()) for domain, words in _SIGNS.items()}
    return tuple(name for name, own in signs.items() if own & stated or len(own & other) > 1)
