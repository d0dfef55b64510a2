"""Instructions that name no role, clash with each other, or point at what is not there."""

import re
from collections.abc import Iterator, Sequence

from tracejury.jury._assessment._fault import Fault, Passage, listed, whole
from tracejury.jury._assessment._outline import Sentence
from tracejury.jury._assessment._parts import Part
from tracejury.jury._assessment._tokens import estimate
from tracejury.scoring._text._words import NEGATION, stem, term_set
from tracejury.scoring._tool_use._faults import short
from tracejury.semconv._content import Severity
from tracejury.semconv._effects import changes_state, name_words, tool_key
from tracejury.trajectory import Trajectory

_FEWEST_TOKENS, _BRIEF_TOKENS = 6, 12
_ROLE = re.compile(
    r"(?i)\byou(?: are|['’]re| will| act| work| help| serve| assist| handle| answer)\b"
    r"|\b(?:act(?:ing)? as|role|job|purpose|mission|goal|task|persona|agent|assistant)\b"
    r"|\b(?:as an?|i am|i['’]m) "
)
_ANY_ASSISTANT = term_set(
    """ai answer assist assistant best bot chatbot friendly good harmless help helpful honest
    language large model nice polite question smart useful user"""
)
_A_ROLE = "You are the support agent of this shop. You help its customers with their orders only."

_STANCE = re.compile(
    r"(?i)[\W_]*(?:(?:important|note|remember)\W+)?(?:please |you |the (?:agent|assistant) )?"
    r"(?:(?P<never>(?:must |should |may )?(?:never|not)|do not|don['’]t)"
    r"|(?:must |should )?always|must)[*_]* (?:ever )?(?P<deed>.+)"
)
_WORD = re.compile(r"\w+")
_UNTELLING = {"a", "an", "the", "any", "your"}
_POINTERS = {"it", "this", "that", "them", "these", "those", "so", "following"}

_IDENTIFIER = (
    r"[A-Za-z][A-Za-z0-9]{0,40}(?:_{1,2}[A-Za-z0-9]{1,40}){1,8}"
    r"|[a-z]{2,20}(?:[A-Z][a-z]{1,20}){1,6}"
)
_NAMED_TOOL = re.compile(
    rf"""\b(?i:(?P<verb>call|invoke|use|using|calling)[ ](?:the[ ])?(?P<before>tool[ ])?)
        (?:[`'"](?P<quoted>[A-Za-z]\w{{1,80}})(?:\(\))?[`'"]|(?P<bare>{_IDENTIFIER})(?![\w/=-]|\.\w))
        (?P<after>[ ]tool\b)?(?P<other>[ ](?i:field|parameter|argument|column|method|variable))?""",
    re.VERBOSE,
)
_LISTED_TOOL = re.compile(
    rf"\**(?:`([A-Za-z]\w{{1,80}})`|({_IDENTIFIER}))\**(?:\([^()]*\))?(?::| [-–—] |$)"
)
_TOOL_LIST = re.compile(r"(?i)\btools\W*$")
_HEDGED = re.compile(r"(?i)\b(?:available|e\.g|such as|for example|like|if you have|instead of)\b")

_SLOT = re.compile(
    r"""(?<![\w/={`"'“$\\])(?:
        \$?\{\{[ ]?[A-Za-z_][\w.]{1,60}[ ]?\}\}|\$\{[A-Za-z_]\w{1,60}\}|%\([a-z_]{2,60}\)s
        |(?P<plain>\{[a-z_][a-z_0-9]{2,60}\})
        |[\[<](?i:insert|your)[ _][\w ]{2,60}[\]>](?!\()|(?i:lorem[ ]ipsum[ ]dolor)
        |(?:TODO|FIXME):[ ](?i:add|fill|insert|write|replace)\b
    )(?![/}`"”])""",
    re.VERBOSE,
)
_OF_TEMPLATES = re.compile(
    r"(?i)format|templat|placeholder|syntax|variable|pattern|replac|substitut|example|e\.g\."
    r"|as follows|like this|structure|\b(?:reply|respond|say|answer|output|sign off) with\b"
)
_NEARBY = 300


def role_faults(prompt: Part, *, english: bool) -> Iterator[Fault]:
    if english and term_set(prompt.text) <= _ANY_ASSISTANT:
        message = "The prompt would fit any assistant."
    elif estimate(prompt.text) < _FEWEST_TOKENS and prompt.text.isascii():
        message = "The prompt is too short to say who the agent is and whom it serves."
    elif english and not _ROLE.search(prompt.text) and estimate(prompt.text) < _BRIEF_TOKENS:
        message = "The prompt does not say who the agent is."
    else:
        return
    fix = "Open with who the agent is, whom it serves, and what is outside its job."
    yield Fault(
        "context.no_role", "role_clarity", "medium", message, fix, whole(prompt), (), _A_ROLE
    )


def contradictions(prompt: Sequence[Sentence]) -> Iterator[Fault]:
    """One deed, in the same words, both demanded and forbidden where both rules hold."""
    stated: dict[tuple[object, ...], Sentence] = {}
    stated_within: dict[tuple[object, ...], Sentence] = {}
    for sentence in prompt:
        stance = _STANCE.match(sentence.text) if sentence.is_prose else None
        if not stance or sentence.text.endswith(":"):
            continue
        deed = [word for word in _WORD.findall(stance["deed"].casefold()) if word not in _UNTELLING]
        if not deed or not _POINTERS.isdisjoint(deed):
            continue
        rule, forbids = tuple(map(stem, deed)), bool(stance["never"])
        rivals = [stated.get((rule, not forbids, scope)) for scope in sentence.wider_scopes]
        rivals.append(stated_within.get((rule, not forbids, sentence.scope)))
        if rival := next(filter(None, rivals), None):
            yield Fault(
                "context.contradiction",
                "instruction_consistency",
                "high",
                f'This is the opposite of "{short(rival.text)}" at {rival.at.place}.',
                "Remove one of the two, or say when each applies.",
                sentence.at,
                waste=(sentence.at,),
            )
        stated.setdefault((rule, forbids, sentence.scope), sentence)
        for scope in sentence.wider_scopes:
            stated_within.setdefault((rule, forbids, scope), sentence)


def unknown_tools(
    prompt: Sequence[Sentence], tools: Sequence[Part], run: Trajectory
) -> Iterator[Fault]:
    known = {tool_key(word) for part in tools for word in _WORD.findall(part.text)}
    names = [part.tool.name for part in tools if part.tool]
    known |= {tool_key(each) for each in names}
    known |= {tool_key(step.agent or "") for step in run.steps}
    known |= {
        tool_key(s.name or "") for s in run.steps if s.status == "ok" and s.offered is not False
    }
    by_ending = {
        "".join(name_words(name)[-count:]): name for name in names for count in range(1, 6)
    }
    absent: dict[str, Sentence] = {}
    misnamed: dict[str, Sentence] = {}
    for name, sentence in _named_tools(prompt):
        if (key := tool_key(name)) not in known:
            (misnamed if key in by_ending else absent).setdefault(name, sentence)
    if absent:
        message = f"The prompt names tools that the agent does not have: {listed(absent)}."
        yield _unknown("medium", message, "Add them, or remove what is said of them.", absent)
    if misnamed:
        message = f"The prompt calls tools by names that are not theirs: {listed(misnamed)}."
        fix = f"Write {listed(by_ending[tool_key(name)] for name in misnamed)}."
        yield _unknown("low", message, fix, misnamed)


def _unknown(severity: Severity, message: str, fix: str, named: dict[str, Sentence]) -> Fault:
    at = next(iter(named.values())).at
    return Fault("context.unknown_tool", "instruction_consistency", severity, message, fix, at)


def _named_tools(prompt: Sequence[Sentence]) -> Iterator[tuple[str, Sentence]]:
    for sentence in prompt:
        if not sentence.is_prose:
            continue
        item = _LISTED_TOOL.match(sentence.text)
        if item and _TOOL_LIST.search(sentence.under) and not NEGATION.search(sentence.under):
            yield item[1] or item[2], sentence
        mentions = list(_NAMED_TOOL.finditer(sentence.text))
        if not mentions or NEGATION.search(sentence.text) or _HEDGED.search(sentence.text):
            continue
        for each in mentions:
            name = each["quoted"] or each["bare"]
            # Much else can be used, so then the name must open with a verb.
            is_called = not each["verb"].lower().startswith("us")
            acts = is_called or changes_state(name.partition("_")[0]) is not None
            is_like_one = acts and "_" in name and not (name.isupper() or each["other"])
            if each["before"] or each["after"] or is_like_one:
                yield name, sentence


def unfilled_slots(
    prompt: Sequence[Sentence], run: Trajectory, *, english: bool
) -> Iterator[Fault]:
    slots = [slot for each in prompt if each.is_prose for slot in _slots(each, english=english)]
    # A prompt from a file may be a template that the agent's code fills in.
    if sent := [step.content for step in (*run.history, *run.steps) if step.role == "system"]:
        as_sent = {slot[0] for text in sent for slot in _SLOT.finditer(text)}
        slots = [slot for slot in slots if slot.text in as_sent]
    if slots:
        yield Fault(
            "context.unfilled_slot",
            "grounding_sufficiency",
            "medium",
            f"Slots of a template stand where facts belong: {listed(s.text for s in slots)}.",
            "Fill them in before the prompt is sent.",
            slots[0],
        )


def _slots(sentence: Sentence, *, english: bool) -> Iterator[Passage]:
    """Those that do not show the model a form to fill in itself."""
    part, offset, _ = sentence.at
    for slot in _SLOT.finditer(sentence.text):
        start, before = offset + slot.start(), sentence.text[: slot.start()]
        is_quoted = before.count('"') % 2 or before.count("`") % 2
        is_form = _OF_TEMPLATES.search(part.text, max(0, start - _NEARBY), start)
        if not (is_quoted or is_form) and (english or not slot["plain"]):
            yield Passage(part, start, offset + slot.end())
