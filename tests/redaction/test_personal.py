import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracejury.redaction._identifying import _addresses, _numbers, may_identify
from tracejury.redaction._masking import Masking
from tracejury.redaction._personal import find_personal
from tracejury.redaction._secrets import secrets_in

BOTH = Masking(b"key", secrets=True, personal=True)
MASK = re.compile(r"\[secret:([A-Z_]+):[A-F]{18}\]")
VALUES = {
    "ann.lee+shop@mail.example.co.uk": "EMAIL",
    "josé@example.com": "EMAIL",
    "+44 20 7946 0958": "PHONE",
    "+14155550123": "PHONE",
    "(415) 555-0123": "PHONE",
    "1-415-555-0123": "PHONE",
    "020 7946 0958": "PHONE",
    "06 12 34 56 78": "PHONE",
    "GB29NWBK60161331926819": "IBAN",
    "BE68 5390 0754 7034": "IBAN",
    "4111 1111 1111 1111": "CARD",
    "378282246310005": "CARD",
    "536-22-8741": "US_SSN",
    "756.9217.0769.85": "CH_SSN",
    "131052-308T": "FI_HETU",
    "BOXW310820HNERXN09": "MX_CURP",
}


@pytest.mark.parametrize(("value", "kind"), VALUES.items())
def test_a_value_has_one_mask_wherever_it_stands(value, kind):
    mask = BOTH.text(value)
    assert MASK.fullmatch(mask)[1] == kind
    for template in ("It is %s.", "<%s>, NOT it", "联系%s谢谢", 'cut: "a\\n%s\\n', "%s THEN"):
        assert BOTH.text(template % value) == template % mask
    assert list(secrets_in(f"token: {mask}")) == []


@pytest.mark.parametrize(
    "spellings",
    [
        ("Ann@Example.com", "ann@example.com", "ann%40example.com"),
        ("+1 415 555 0123", "(415) 555-0123", "415.555.0123"),
        ("4111-1111-1111-1111", "4111111111111111"),
        ("GB29 NWBK 6016 1331 9268 19", "GB29NWBK60161331926819"),
    ],
)
def test_spellings_of_one_value_share_its_mask(spellings):
    [mask] = set(map(BOTH.text, spellings))
    assert MASK.fullmatch(mask)
    assert mask != Masking(b"other", personal=True).text(spellings[0])


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [
        ("user.phone", "5550123", "PHONE"),
        ("mobileNumber", 4155550123, "PHONE"),
        ("phone_numbers", [4155550123], "PHONE"),
        ("passport_number", "X1234567", "IDENTITY_NUMBER"),
        ("ssn", 536228741, "IDENTITY_NUMBER"),
        ("anything", [4111111111111111], "CARD"),
    ],
)
def test_a_name_gives_a_bare_number_away(name, value, kind):
    assert not BOTH.is_plainly_clean([], {name: value})
    in_json = json.loads(BOTH.text(json.dumps({name: value})))
    assert in_json == BOTH.attributes({name: value})
    assert MASK.findall(str(in_json)) == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "npm i left-pad@1.3.0 @types/node; git@github.com:a/b.git logo@2x.png",
        "Parcel 119999199001010012",
        "ssh://deploy@host.example.com/repo",
        "2024-05-15 10:30:00 +0100, +2024-05-15 10:30, at +37.7749295123, up +12,345,678",
        "Order 4111111111111112, item 1234567890, GB29NWBK60161331926818, 000-12-3456",
        "550e8400-e29b-41d4-a716-446655440000 at 1760000000000000 on 10.120.130.1400",
        '{"hotel": "12345678", "phone": null, "total": 0.4111111111111111, "mobile": 3}',
    ],
)
def test_look_alikes_are_left_alone(text):
    assert BOTH.text(text) == text


def test_only_a_masked_card_or_identity_number_counts_as_one():
    text = BOTH.text("ann@example.com paid with 4111 1111 1111 1111, SSN 536-22-8741")
    assert [each.kind for each in find_personal(text)] == ["card", "identity_number"]


PIECES = [*VALUES, "phone", "card", "password", "token", "4155550123", *' \n"\\:=,@+.-7a']
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(texts)
def test_the_quick_search_misses_nothing_that_the_full_one_finds(text):
    assert may_identify(text.encode()) or not [
        *_addresses(text),
        *_numbers(text),
        *find_personal(text),
    ]


@given(st.dictionaries(st.sampled_from(PIECES), texts, max_size=4), st.integers(0, 2))
def test_json_stays_valid_and_masking_twice_is_masking_once(document, depth):
    value = document
    for _ in range(depth):
        value = {"inner": json.dumps(value)}
    masked = BOTH.attributes(value)
    assert BOTH.attributes(masked) == masked
    assert masked == value or not BOTH.is_plainly_clean([], value)
    for _ in range(depth):
        masked = json.loads(masked["inner"])
    assert masked == BOTH.attributes(document)
