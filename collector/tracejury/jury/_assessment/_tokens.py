"""Counting tokens with no tokenizer, which would have to be downloaded and fit one model only."""

import re

# Each match stands for one token. benchmarks/context_assessment.py measures the error.
_TOKEN = re.compile(
    r"""[ ]?[A-Z]?[a-z]{1,12}|[ ]?[A-Z]{1,4}(?![a-z])
      |\d{1,3}
      |[\u3040-\u30ff]{1,2}|[ ]?[\u3400-\u9fff\uac00-\ud7af]
      |[ ]?[^\x00-\x7f\s\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{1,4}
      |\n{1,16}|(?:[ \t]{1,8}\n{1,2}){1,2}|[^\S\n]{1,64}
      |[-=*#_~.]{4,64}|_[a-z]{1,9}
      |[^\w\s]{1,3}\n{0,2}|.""",
    re.VERBOSE,
)
_SPACED_MARK = re.compile(r"(?<=\S) [^\w\s]")


def estimate(text: str) -> int:
    # A space joins the punctuation that follows it.
    return _TOKEN.subn("", text)[1] - _SPACED_MARK.subn("", text)[1]
