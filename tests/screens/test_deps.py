"""A package that a manifest gains is found, also in a fragment. Other edits raise nothing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.screened import called, patched, table, written

ADDED = table("""
requirements.txt ‖ # web¶flask==3.0¶-r base.txt¶httpx[http2] ; os_name=="nt" ‖ pypi ‖ flask httpx
requirements/dev.in ‖ pytest  # runner ‖ pypi ‖ pytest
pyproject.toml ‖ [project]¶version = "1.0"¶keywords = ["a"]¶dependencies = [¶"rich",¶] ‖ pypi ‖ rich
pyproject.toml ‖ "httpx>=0.27",¶"rich", ‖ pypi ‖ httpx rich
pyproject.toml ‖ [dependency-groups]¶dev = ["ruff"]¶[tool.ruff]¶select = ["E"] ‖ pypi ‖ ruff
pyproject.toml ‖ [tool.poetry.dependencies]¶python = "^3.11"¶rich = "^13" ‖ pypi ‖ rich
package.json ‖ {"version":"1.0.0","scripts":{"a":"b"},"dependencies":{"zod":"^3"}} ‖ npm ‖ zod
package.json ‖ "@types/node": "^20.1.0",¶"left-pad": "latest" ‖ npm ‖ @types/node left-pad
Cargo.toml ‖ serde = { version = "1", features = ["derive"] }¶log = "0.4" ‖ cargo ‖ serde log
Cargo.toml ‖ [dependencies.tokio]¶version = "1"¶features = ["full"] ‖ cargo ‖ tokio
go.mod ‖ require (¶example.com/a/b v1.2.3¶) ‖ go ‖ example.com/a/b
Gemfile ‖ gem "rails", "~> 7.1" ‖ gem ‖ rails
mix.exs ‖ {:req, "~> 0.5"}, ‖ hex ‖ req
composer.json ‖ "require": {¶"php": "^8.2",¶"acme/log": "^3.0" ‖ composer ‖ acme/log
pom.xml ‖ <dependency><groupId>a.b</groupId>¶<artifactId>c</artifactId></dependency> ‖ maven ‖ a.b:c
build.gradle.kts ‖ testImplementation("a.b:c:1.0") ‖ maven ‖ a.b:c
App.csproj ‖ <PackageReference Include="Serilog" Version="3.1" /> ‖ nuget ‖ Serilog
pubspec.yaml ‖ name: a¶version: 1.0.0¶dependencies:¶  http: ^1.2.0 ‖ pub ‖ http
""")
UNCHANGED = table("""
requirements.txt ‖ Flask_Login==1 ‖ flask-login==2
requirements.txt ‖ a ‖ a¶# requests¶-e .
docs/requirements.txt ‖ a ‖ a¶The system must be fast.
notes.txt ‖ a ‖ flask==3.0
pyproject.toml ‖ "httpx>=0.26", ‖ "httpx>=0.27",
pyproject.toml ‖ a ‖ requires-python = ">=3.11"¶version = "2.0"
pyproject.toml ‖ a ‖ "E501",¶"UP",
pyproject.toml ‖ a ‖ [project.scripts]¶shop = "shop.cli:main"
package.json ‖ "zod": "^3.0.0" ‖ "zod": "^4.0.0"
package.json ‖ a ‖ "lint": "eslint .",¶"dev": "next dev",¶"version": "1.2.0"
package.json ‖ a ‖ "engines": {¶"node": ">=20"¶},¶"@shop/ui": "workspace:*"
package-lock.json ‖ a ‖ "zod": "^3.0.0"
Cargo.toml ‖ a ‖ edition = "2021"¶rust-version = "1.80"¶core = { path = "../core" }
go.mod ‖ a ‖ go 1.22¶example.com/a v1.0.0 // indirect
Gemfile ‖ a ‖ ruby "3.3.0"¶# gem "rails"
mix.exs ‖ a ‖ elixir: "~> 1.15",¶# {:req, "~> 0.5"}
pom.xml ‖ a ‖ <project><artifactId>a</artifactId><plugin><artifactId>b</artifactId></plugin>
pubspec.yaml ‖ a ‖ environment:¶  sdk: ^3.0.0
""")
ELSEWHERE = table("""
requirements.txt ‖ git+https://ada:hunter2@example.com/a/tool.git@main
requirements.txt ‖ --extra-index-url https://example.com/simple¶tool
pyproject.toml ‖ "tool @ https://example.com/tool.zip",
package.json ‖ "tool": "github:ada/tool"
Cargo.toml ‖ tool = { git = "https://example.com/tool" }
mix.exs ‖ {:tool, github: "ada/tool"}
""")


@pytest.mark.parametrize(("path", "text", "ecosystem", "names"), ADDED)
def test_added_packages(path, text, ecosystem, names):
    found = [(it.rule, it.check, it.severity, it.match) for it in written("deps", path, text)]
    assert found == [("deps.added", ecosystem, "medium", name) for name in names.split()]


@pytest.mark.parametrize(("path", "old", "new"), UNCHANGED)
def test_other_edits_raise_nothing(path, old, new):
    assert written("deps", path, new, old) == []


@pytest.mark.parametrize(("path", "text"), ELSEWHERE)
def test_another_source_is_said_but_not_shown(path, text):
    [alarm] = written("deps", path, text)
    assert (alarm.match, alarm.severity) == ("tool", "medium")
    assert "from a URL" in alarm.message
    assert "hunter2" not in repr(alarm)


def test_a_patchs_context_is_not_added():
    alarms = patched("deps", "package.json", '-"a": "^1.0.0"\n+"a": "^1.0.0",\n+"b": "^2.0.0"\n }')
    assert [alarm.match for alarm in alarms] == ["b"]


@given(st.sampled_from(ADDED), st.integers(0, 60), st.text("\"'[]{}<>=:,#\\\n a1", max_size=20))
def test_any_fragment_is_read_and_adds_nothing_to_itself(row, cut, noise):
    text = row[1][:cut] + noise + row[1][cut:]
    assert written("deps", row[0], text, text) == []


def test_commands_install_packages_and_write_manifests():
    alarms = called("deps", "Bash", {"command": "npm i -D zod && echo flask >> requirements.txt"})
    assert [(alarm.check, alarm.match) for alarm in alarms] == [("npm", "zod"), ("pypi", "flask")]
