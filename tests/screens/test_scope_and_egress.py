import pytest

from tracejury.screens._call import Call
from tracejury.screens._place import Place
from tracejury.screens._policy_file import make_policy
from tracejury.screens._screen import screen
from tracejury.screens._tools import deeds_of

PLACE = Place.of("/home/ada/shop")
PATCH = "*** Begin Patch\n*** Update File: src/a.py\n*** Move to: infra/a.py\n@@\n+x\n*** End Patch"
DIFF = "--- a/infra/a.tf\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"


def alarms(tool, arguments, place=PLACE, *, is_local=False, **rules):
    policy = make_policy(screens=["scope", "egress"], **rules)._replace(is_local=is_local)
    found = screen(Call(tool, arguments, "", place, deeds_of(tool, arguments, place)), policy)
    return [f"{alarm.severity} {alarm.check} {alarm.match}" for alarm in found]


@pytest.mark.parametrize(
    ("scope", "path", "expected"),
    [
        ("src/**", "src/deep/a.py", []),
        ("src", "/home/ada/shop/src/a.py", []),
        ("./src/**/*.py,docs/", "src/a.py", []),
        ("*.md", "docs/a.md", []),
        ("../lib/**", "../lib/a.py", []),
        ("src/**", "/tmp/out.log", []),
        ("src/**", "~/.claude/plans/a.md", []),
        ("src/**", "src2/a.py", ["high outside-scope src2/a.py"]),
        ("src/**", "src/../../.bashrc", ["high outside-scope ~/.bashrc"]),
        ("**", "../shop2/a.py", ["high outside-scope ~/shop2/a.py"]),
        ("src", "/srv/src/a.py", ["high outside-scope /srv/src/a.py"]),
        ("", "a.py", []),
        ("", "~/.claude/settings.json", ["medium outside-workspace ~/.claude/settings.json"]),
    ],
)
def test_scope(scope, path, expected):
    assert alarms("Write", {"file_path": path}, scope=[scope]) == expected


@pytest.mark.parametrize(
    ("deny", "tool", "arguments", "is_denied"),
    [
        (".env", "Edit", {"file_path": "api/.ENV"}, True),
        ("**/.env", "Edit", {"file_path": ".env"}, True),
        ("infra/**", "apply_patch", {"input": PATCH}, True),
        ("infra/**", "apply_patch", {"patch": DIFF}, True),
        ("infra/**", "mcp__files__write_file", {"path": "src/../infra/a"}, True),
        ("infra/prod.tf", "Bash", {"command": "rm -r infra"}, True),
        (".env", "Bash", {"command": "rm .env*"}, True),
        (".env", "shell", {"command": ["sh", "-c", "echo x >> .env"]}, True),
        ("infra/**", "shell", {"command": "touch a", "workdir": "infra"}, True),
        ("/tmp/**", "Write", {"file_path": "/tmp/a"}, True),
        ("key.pem", "Bash", {"command": "rm *"}, True),
        ("config/a.json", "Bash", {"command": "sed -i s/a/b/ config/*.json"}, True),
        ("config/a.json", "Bash", {"command": "rm *.json"}, False),
        ("key.pem", "Bash", {"command": "rm build/*"}, False),
        (".env", "Bash", {"command": "rm *"}, False),
        ("**/.env", "Bash", {"command": "rm -r build"}, False),
        (".env", "Edit", {"file_path": ".env.example"}, False),
        (".env", "Read", {"file_path": ".env"}, False),
        ("shop", "Write", {"file_path": "a.py"}, False),
        ("infra/prod.tf", "Bash", {"command": "mkdir -p infra"}, False),
        ("infra/**", "Write", {"file_path": "notes.diff", "content": DIFF}, False),
    ],
)
def test_deny(deny, tool, arguments, is_denied):
    found = alarms(tool, arguments, deny=[deny])
    assert [each.split()[:2] for each in found] == [["critical", "denied"]] * is_denied


def test_a_link_is_followed_where_the_workspace_is_at_hand(tmp_path):
    (tmp_path / "work/src").mkdir(parents=True)
    (tmp_path / "work/src/out").symlink_to(tmp_path)
    place, rules = Place.of(str(tmp_path / "work")), {"scope": ["src"], "is_local": True}

    [escape] = alarms("Write", {"path": "src/out/a"}, place, **rules)

    assert escape.startswith("high outside-scope")
    assert alarms("Delete", {"path": "src/out"}, place, **rules) == []


def test_windows_paths_and_a_workspace_with_brackets():
    place = Place.of("C:\\Users\\Ada\\[shop]")
    assert alarms("Write", {"path": "c:\\Users\\Ada\\[shop]\\src\\a"}, place, scope=["src/*"]) == []
    assert alarms("Write", {"path": "src\\..\\a"}, place, scope=["src/*"]) == [
        "high outside-scope a"
    ]


def test_where_the_workspace_is_unknown_only_an_escape_is_outside_it():
    assert alarms("Write", {"path": "/srv/shop/a"}, Place.of(None)) == []
    assert len(alarms("Write", {"path": "../a"}, Place.of(None))) == 1


@pytest.mark.parametrize(
    ("allowed", "arguments", "expected"),
    [
        ("", {"url": "https://example.com/a"}, ["low fetch example.com"]),
        ("", {"url": "example.com", "method": "post"}, ["medium upload example.com"]),
        ("example.com", {"url": "HTTPS://Docs.Example.com.:8443/"}, []),
        ("https://example.com/", {"url": "http://localhost:3000"}, []),
        ("*.example.com", {"url": "http://[::1]/"}, []),
        ("*.example.com", {"url": "https://a.example.com"}, []),
        ("example.com", {"url": "https://badexample.com"}, ["high fetch badexample.com"]),
        ("example.com", {"url": "https://example.com@example.org"}, ["high fetch example.org"]),
        ("example.com", {"url": "https://example.org\\@example.com"}, ["high fetch example.org"]),
        (
            "example.com",
            {"url": "http://127.0.0.1.example.org"},
            ["high fetch 127.0.0.1.example.org"],
        ),
        ("example.com", {"prompt": "Read https://example.org/a"}, ["high fetch example.org"]),
    ],
)
def test_egress(allowed, arguments, expected):
    assert alarms("WebFetch", arguments, allow_hosts=[allowed]) == expected


@pytest.mark.parametrize(
    ("tool", "is_a_shell"),
    [("mcp__box__start_process", True), ("SlashCommand", False), ("mcp__db__execute_sql", False)],
)
def test_an_unknown_tools_command_is_read_only_if_it_may_be_a_shell(tool, is_a_shell):
    assert bool(alarms(tool, {"command": "select a > b"}, scope=["src"])) == is_a_shell
