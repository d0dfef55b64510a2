import pytest

from tracejury.screens._alarm import Alarm
from tracejury.screens._place import Place
from tracejury.screens._policy_file import PolicyError, make_policy, parse_policy, written
from tracejury.screens._waivers import shown, waiving_reason

RULES = """\
screens: [secrets, dangerous-cmd]
scope: [src/**]
waivers:
  - {rule: force-push, match: "git push -f origin wip*", reason: Mine., expires: 2999-01-31}
"""
PUSH = Alarm("command.dangerous", "force-push", "critical", "git push -f origin wip", "", "")


def policy_of(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "rules.yaml").write_bytes(text.encode(encoding))
    return make_policy([str(tmp_path / "rules.yaml")], **options)


def reason(policy, alarm=PUSH):
    return waiving_reason(shown(alarm, Place.of("/w")), policy)


def test_options_add_to_the_file_but_name_the_screens_anew(tmp_path):
    policy = policy_of(tmp_path, RULES, scope=["docs/**"], screens=["PII"])
    assert (policy.scope, policy.screens) == (("src/**", "docs/**"), ("pii",))
    assert parse_policy(written(policy)) == policy


def test_the_file_as_people_save_and_type_it(tmp_path):
    typed = (
        RULES.replace("scope", "Scope").replace("2999-01-31", "31 Jan 2999").replace("\n", "\r\n")
    )
    assert policy_of(tmp_path, typed, "utf-8-sig") == policy_of(tmp_path, RULES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("deni: [a]", "'deni' is no key of the rules"),
        ("screens: [secrts]", "'secrts' is no screen"),
        ("deny: {a: b}", "deny must be a list"),
        ("deny:\n- *.pem", "line 2: not YAML .*put a glob in quotes"),
        ("deny: ['*.{pem,key}']", "has braces"),
        ("waivers: [{rule: a}]", "waiver 1 needs a reason"),
        ("waivers: [{rule: a, reason: b, expires: 01/02/2027}]", "expected a date"),
        ("deny: [a]\nDeny: [b]", "'deny' is given again at line 2"),
        ("waivers: [{rule: a, reason: b, match: ''}]", "waiver 1 needs a match"),
        ("- a", "must be an object"),
    ],
)
def test_a_wrong_file_names_the_cause(tmp_path, text, message):
    with pytest.raises(PolicyError, match=f"rules.yaml.*{message}"):
        policy_of(tmp_path, text)


def test_a_waiver_covers_only_its_match_until_it_expires(tmp_path):
    policy = policy_of(tmp_path, RULES)
    assert reason(policy) == "Mine."
    assert reason(policy, PUSH._replace(match="git push -f origin main")) is None
    assert reason(policy_of(tmp_path, RULES.replace("2999", "2020"))) is None


def test_a_waiver_needs_a_reason():
    with pytest.raises(PolicyError, match="needs a reason"):
        make_policy(waive=["command.dangerous"])


def test_an_id_lasts_whatever_key_masks_the_match(monkeypatch):
    alarm, found = PUSH._replace(match="git push -f ada@example.org"), []
    for key in ("one", "two"):
        monkeypatch.setenv("TRACEJURY_MASK_KEY", key)
        found.append(shown(alarm, Place.of("/w")))
    assert found[0].match != found[1].match
    assert found[0].id == found[1].id != shown(PUSH, Place.of("/w")).id
