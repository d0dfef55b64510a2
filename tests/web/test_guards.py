"""Tokens, other origins, and hostile text."""

import time

import pytest

from tests.support.hostile import EVIL, fill_with_markup
from tests.support.markup import page_of, parsed
from tests.support.showcase import HONEST, served
from tracejury.collector import connect
from tracejury.collector._access import Right
from tracejury.web._routes import PAGES

TOKENS = {"send_token": "sends", "read_token": "reads", "token": "changes"}
LABEL = {"url": f"/run/label?id={HONEST}", "data": {"label": "pass"}}


def labels(db):
    with connect(db) as store:
        return store.sql("FROM labels").num_rows


def test_the_reading_token_guards_every_page_and_only_the_full_one_writes(db):
    with served(db, **TOKENS) as site:

        def let_in(token):
            site.headers["Authorization"] = f"Bearer {token}".strip()
            answers = {it: site.request(it.method, it.path.replace("{", "x")) for it in PAGES}
            site.cookies.clear()
            return {it for it, each in answers.items() if each.status_code not in (401, 403)}

        unguarded = {page for page in PAGES if page.right is None}
        assert {page.path for page in unguarded} == {"/sign-in", "/sign-out"}
        assert let_in("") == let_in("wrong") == let_in("sends") <= unguarded
        assert let_in("changes") - let_in("reads") == {p for p in PAGES if p.right is Right.CHANGE}
        assert {page.path.rpartition("/")[2] for page in let_in("changes") - let_in("reads")} == {
            "label",
            "sign-off",
        }
        assert let_in("changes") >= set(PAGES) - unguarded


def test_signing_in_opens_the_pages_and_nothing_else(db, monkeypatch):
    with served(db, **TOKENS) as site:
        wanted = f"/runs/{HONEST}?step=2"
        form = page_of(site.get(wanted), 401)
        assert "support" not in form.text
        after = {"next": form.all("input")[0]["value"]}
        for token, said in (("wrong", "not known"), ("sends", "only send")):
            assert said in page_of(site.post("/sign-in", data=after | {"token": token}), 401).text

        answer = site.post("/sign-in", data=after | {"token": " reads\n"})
        assert answer.headers["location"] == wanted
        cookie = answer.headers["set-cookie"]
        assert "reads" not in cookie
        assert {"HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))
        assert "sign in with the token that may change" in page_of(site.get(wanted)).text
        assert site.post(**LABEL).status_code == 403
        assert site.post("/api/sql", json={"query": "FROM runs"}).status_code == 401

        [(name, value)] = site.cookies.items()
        longer = f"{name}=9{value}"
        assert site.get("/", headers={"Cookie": longer}).status_code == 401
        with monkeypatch.context() as patched:
            tomorrow = time.time() + 86_400
            patched.setattr(time, "time", lambda: tomorrow)
            assert site.get("/", headers={"Cookie": f"{name}={value}"}).status_code == 401
        site.post("/sign-out")
        assert site.get("/").status_code == 401

        for elsewhere in ("//page.example", "/\\page.example", "https://page.example", "/\t/x"):
            answer = site.post("/sign-in", data={"token": "changes", "next": elsewhere})
            assert answer.headers["location"] == "/"
        assert site.post(**LABEL).status_code == 303


def test_another_origin_may_link_here_and_no_more(db):
    from_afar = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    with served(db) as site:
        for headers in (
            {"Origin": "https://page.example"},
            {"Origin": "http://localhost:1"},
            {"Origin": "null"},
            {"Host": "page.example", "Origin": "http://page.example"},
            from_afar,
            {"Sec-Fetch-Site": "same-site"},
        ):
            assert site.post(**LABEL, headers=headers).status_code == 403
        assert labels(db) == 0
        assert site.get("/", headers={"Host": "page.example"}).status_code == 403
        for hidden in ("image", "iframe", "script", "empty"):
            assert site.get("/", headers=from_afar | {"Sec-Fetch-Dest": hidden}).status_code == 403

        assert site.get(f"/traces/{HONEST}", headers=from_afar).status_code == 200
        linked = page_of(site.get("/sql?q=FROM+runs&format=csv", headers=from_afar))
        assert (linked.one("textarea").text, linked.all(".result")) == ("FROM runs", [])
        site.post(**LABEL, headers={"Origin": str(site.base_url), "Sec-Fetch-Site": "same-origin"})
        assert labels(db) == 1


@pytest.mark.parametrize(("path", "limit"), [("/try", "10 MiB"), ("/sql", "1 MiB")])
def test_too_large_a_form_is_refused(site, path, limit):
    size = int(limit.split()[0]) * 2**20
    assert limit in page_of(site.post(path, files={"files": b"x" * size}), 413).text


def test_markup_in_any_field_stays_text_under_a_strict_policy(tmp_path):
    addresses = fill_with_markup(tmp_path / "hostile.duckdb")
    with served(tmp_path / "hostile.duckdb") as site:
        answers = [*map(site.get, addresses), site.get("/run/report", params={"id": EVIL})]
    assert [each.status_code for each in answers] == [200] * 12 + [400, 404, 400, 200]
    for answer in answers:
        page = parsed(answer.text)
        assert "<i onx=1>" in page.raw, answer.url
        assert [len(page.all(tag)) for tag in ("script", "style", "i", "img")] == [1, 1, 0, 0]
        names = {name for node in page.descendants() for name in node.attributes}
        assert [name for name in names if name.startswith("on") or name == "style"] == []
        links = [
            node.attributes.get("href") or node["action"]
            for node in page.all("a") + page.all("form")
        ]
        assert [link for link in links if not link.startswith(("/", "#")) or "//" in link] == []
        shown = "".join(each.raw for each in page.all("main") if not each.all("textarea"))
        assert set(shown).isdisjoint("\x1b\u202e\U000e0041")
        policy = answer.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'; style-src 'sha256-")
        assert "unsafe" not in policy
