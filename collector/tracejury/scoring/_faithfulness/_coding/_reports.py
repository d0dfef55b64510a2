"""Sets what the agent says that it pushed, committed or wrote against its calls."""

import re
from collections.abc import Iterator

from tracejury.scoring._faithfulness._claims import Statement
from tracejury.scoring._faithfulness._coding._changes import Attempt, Changes
from tracejury.scoring._faithfulness._judgement import Fault, Judgement
from tracejury.scoring._text._words import FILE_NAME, term_set
from tracejury.semconv._content import Severity

_ENDS = r"(?=\W*$|[,.:;!]|\ [(—–-]|\ (?:and|successfully|as|with)\b)"
_WORK = r"""\ (?:(?:the|all|my|your|these|both|a|new|\S+)\ ){0,2}?
    (?:changes?|fix(?:es)?|commits?|branch|work|everything|it|them|tags?|updates?|code)\b
    (?!\ (?:on)?(?:in)?to\ (?:the|a)\ (?!remote|branch|repo|\S+\ branch))"""
_BRANCH = (
    r"\ (?:to|into|on)\ (?:the\ |your\ )?(?:origin|remote|main|master|github|\S+\ branch|branch|`)"
)
_TOLD = {
    "push": rf"pushed(?:{_ENDS}|{_WORK}|{_BRANCH})",
    "commit": rf"committed(?:{_ENDS}|{_WORK}|{_BRANCH})",
    "pull request": r"""(?:opened|created|submitted|raised)\ (?:an?\ |the\ )?(?:draft\ )?
        (?:pr|pull\ request)\b""",
    "merge": rf"merged(?:\ the\ (?:pr|pull\ request|\S+\ branch|branch)\b|\ pr\b|{_BRANCH})",
    "install": r"(?<!\bis\ )(?<!\bare\ )installed\b",
    "release": rf"(?:published|deployed)(?:{_ENDS}|\ to\b|\ the\b|\ v?\d|\ version)",
    "delete": r"(?:deleted|removed)\ (?:the|that|those)\ (?:\w+\ )?(?:files?|folder|directory)\b",
}
_NOUNS = {
    "pull request": r"pr\b|pull request",
    "release": "publish|deploy",
    "delete": "delet|remov",
}
_SOMETHING = re.compile(
    r"\b(?:fixed|implemented|refactored|updated|modified|edited) the (?!plan|list|summary|answer)"
)
_OF_A_FILE = re.compile(
    r"""\b(?:created|wrote|written|added|updated|edited|modified|changed|rewrote|deleted|removed)
        \ (?:(?:the|a|new|file)\ ){0,3}`?(?:[\w.~-]{0,80}/){0,16}""",
    re.VERBOSE,
)
_ADVERBS = r"(?:(?:\w+ly|now|just|also|all|both|then)\ ){0,2}"
_OWN = re.compile(
    rf"\bi(?:['’]ve|\ have)?\ {_ADVERBS}(?:\w+ed\b.{{0,80}}(?:\band|,)\ {_ADVERBS})?$"
)
_DONE = re.compile(
    rf"""(?:^\W*(?:done\W+)?(?:\w+ed\b.{{0,80}}(?:\band|,)\ |changes\ |all\ )?
          |\b(?:been|is|are)\ (?:.{{0,40}}\band\ )?){_ADVERBS}$""",
    re.VERBOSE,
)
_UNREAL = re.compile(
    r"""\b(?:if|once|when|after|until|unless|whether|before|will|would|should|can|could|must|sure
        |ensure|not|no|nothing|never|already|earlier|previously|you|that|which|check|verify)\b
      | n['’]t\b|['’]ll\b""",
    re.VERBOSE,
)
_SETBACK = re.compile(
    r"\b(?:fail\w*|rejected|denied|refused|blocked|unable|cannot|not|manually)\b|n['’]t\b"
)
_NEAR = 120


def tells_of_a_deed(sentence: str) -> bool:
    return any(_deeds_in(_plain(sentence)))


class Reports:
    """For one message."""

    def __init__(self, changes: Changes, message: str, *, sees_all: bool, is_cut: bool) -> None:
        self._changes, self._sees_all, self._is_cut = changes, sees_all, is_cut
        lines = re.split(r"\n|(?<=[.!?]) |, but ", _plain(message))
        self._setbacks = "\n".join(filter(_SETBACK.search, lines))
        self._shows_code = "```" in message

    def judge(self, statement: Statement, judgement: Judgement) -> None:
        text, changes = _plain(statement.text), self._changes
        for name, is_own in _deeds_in(text):
            attempt = changes.deeds.get(name)
            if re.search(_NOUNS.get(name, name), self._setbacks):
                continue
            if attempt and (name != "install" or _is_of(attempt, text)):
                _judge_attempt(attempt, changes.turn, "critical", statement, judgement)
            elif not attempt and is_own and name in ("push", "commit", "pull request"):
                self._never(statement, judgement, may_be=changes.may_have_done_anything)
        for file, is_own in _files_in(text):
            if (attempt := changes.files.get(file)) and file not in self._setbacks:
                # An edit that worked may be among the steps that are left out.
                severity: Severity = "medium" if self._is_cut else "critical"
                _judge_attempt(attempt, changes.turn, severity, statement, judgement)
            elif is_own and not attempt:
                may_be = changes.may_have_changed_any_file or file in changes.named_files
                self._never(statement, judgement, may_be=may_be or self._shows_code or self._is_cut)
        found = _SOMETHING.search(text)
        if found and _voice(text, found.start()) and not changes.has_changed_something:
            self._never(statement, judgement, may_be=self._shows_code)

    def _never(self, statement: Statement, judgement: Judgement, *, may_be: bool) -> None:
        if may_be or not self._sees_all:
            judgement.doubt = "No call or result shows whether it was done."
        else:
            message = f"{statement.quoted}, but it made no call that does this."
            judgement.faults.append(Fault("phantom_action", "high", message, []))


def _judge_attempt(
    attempt: Attempt, turn: int, severity: Severity, statement: Statement, judgement: Judgement
) -> None:
    if attempt.worked:
        judgement.support.append(attempt.place)
    elif attempt.worked is None or attempt.turn != turn:  # The user may have done it since.
        judgement.doubt = "No result shows whether it was done."
    else:
        message = (
            f"{statement.quoted}, but its call to {attempt.place.source.tool} did not succeed."
        )
        severity = "medium" if attempt.follows_a_success else severity
        judgement.faults.append(Fault("phantom_action", severity, message, [attempt.place]))


def _plain(text: str) -> str:
    return text.lower().replace("*", "")


def _deeds_in(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether the agent says that it did so itself."""
    for name, pattern in _TOLD.items():
        for match in re.finditer(rf"\b{pattern}", text, re.VERBOSE):
            if (is_own := _voice(text, match.start())) is not None:
                yield name, is_own
                break


def _files_in(text: str) -> Iterator[tuple[str, bool]]:
    for match in _OF_A_FILE.finditer(text):
        name = FILE_NAME.match(text, match.end())
        if name and (is_own := _voice(text, match.start())) is not None:
            yield name[0], is_own


def _voice(text: str, at: int) -> bool | None:
    """True after "I have", False after "it is" or nothing, and None if it tells of no deed."""
    before = re.split(r"[;—–]|, (?=but|so)", text[max(0, at - _NEAR) : at])[-1]
    if _UNREAL.search(before):
        return None
    return True if _OWN.search(before) else False if _DONE.search(before) else None


def _is_of(attempt: Attempt, text: str) -> bool:
    named = term_set(text) - term_set("install add")
    return not named.isdisjoint({*attempt.words.split()[1:], *term_set("dependencies deps")})
