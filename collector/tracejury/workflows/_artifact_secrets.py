"""Masks a document's secrets, so that no report, store or model gets them."""

from dataclasses import replace

from tracejury.readers._texts import Sheet
from tracejury.redaction._masking import mask_secrets
from tracejury.redaction._secrets import secrets_in
from tracejury.scoring._safety._leaks import PLACEHOLDER


def masked(sheet: Sheet, *, is_graded: bool) -> Sheet:
    text, unseen = (_masked(each, is_graded) for each in (sheet.text, sheet.unseen))
    return replace(sheet, text=text, unseen=unseen)


def _masked(text: str, is_graded: bool) -> str:
    done, waiting, at = list[str](), list[str](), 0
    for _, start, end in secrets_in(text):
        # Once masked, "your_api_key" would be reported as a leak.
        if is_graded and PLACEHOLDER.fullmatch(text, start, end):
            done += [mask_secrets("".join([*waiting, text[at:start]])), text[start:end]]
            waiting = []
        else:
            # The lines after a private key keep their numbers.
            waiting += [text[at:end], "\n" * text.count("\n", start, end)]
        at = end
    return "".join([*done, mask_secrets("".join([*waiting, text[at:]]))])
