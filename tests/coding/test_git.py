import os
import shutil
import subprocess

import pytest

from tracejury.trajectory import TracejuryError
from tracejury.workflows._coding._session import session_reports
from tracejury.workflows._coding._watch import Watch

KEY = "ghp_" + "k3Vt9QzL0pXw7RbN2mYc5HdJ8sGf1AeU4oTi"


@pytest.fixture
def work(tmp_path):
    git(tmp_path, "init", "-q")
    return tmp_path


def git(folder, *arguments):
    who = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True)


def commit(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Work")


def names(uses):
    return sorted(use.name for use in uses)


def test_changed_staged_deleted_and_untracked_files_are_screened(job, work, told):
    commit(work, old=f'x = "{KEY}"\n', gone="x\n", link="x\n", **{"a b": "", ".gitignore": "*.log"})
    (work / "old").write_text(f'x = "{KEY}"\ny = 1\n')
    (work / "a b").write_text(f'x = "{KEY}"\n')
    git(work, "add", "a b")
    (work / "gone").unlink()
    (work / "link").unlink()
    (work / "link").symlink_to("old")
    (work / "src").mkdir()
    (work / "src/né w.py").write_text(f'x = "{KEY}"\n')
    (work / "picture").write_bytes(b"\0" + KEY.encode())
    (work / "run.log").write_text(KEY)

    [report] = session_reports(job(workspace=work, rules={"deny": ["gone"]}))

    assert sorted((it.rule, it.path or it.match) for it in report.findings) == [
        *(("scope.denied", "gone"), ("secret.exposed", "a b"), ("secret.exposed", "src/né w.py"))
    ]
    assert names(report.session.access.files_written) == [
        "a b",
        "link",
        "old",
        "picture",
        "src/né w.py",
    ]
    assert "no transcript was found" in told[0]


def test_a_repository_with_no_commit_yet(job, work):
    (work / "a.py").write_text(f'x = "{KEY}"\n')
    git(work, "add", ".")
    [report] = session_reports(job(workspace=work, tool="git"))
    assert [it.path for it in report.findings] == ["a.py"]


def test_commits_are_screened_from_a_base(job, work):
    commit(work, first="x\n")
    commit(work, second=f'x = "{KEY}"\n')

    [report] = session_reports(job(workspace=work, tool="git", base="HEAD~1"))

    assert [it.path for it in report.findings] == ["second"]
    for base, message in {None: "has no changes", "--output=x": "knows no commit"}.items():
        with pytest.raises(TracejuryError, match=message):
            list(session_reports(job(workspace=work, tool="git", base=base)))


def test_no_program_of_the_repositorys_settings_is_run(job, work):
    commit(work, a="x\n", **{".gitattributes": "a filter=own diff=own\n"})
    for name in ("filter.own.clean", "diff.own.textconv", "diff.external", "core.fsmonitor"):
        git(work, "config", name, "touch .git/ran; cat")
    git(work, "config", "filter.own.required", "true")
    (work / "a").write_text("changed\n")

    [report] = session_reports(job(workspace=work, tool="git"))

    assert names(report.session.access.files_written) == ["a"]
    assert not (work / ".git/ran").exists()


def test_a_folder_with_neither_a_transcript_nor_a_repository(job, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(TracejuryError, match=r"no transcript was found.*not a git repository"):
        list(session_reports(job(workspace=tmp_path)))


def test_a_watched_tree_tells_a_finding_once_and_sees_what_is_committed_meanwhile(job, work):
    commit(work, first="x\n")
    news = []
    watch = Watch(job(workspace=work, tool="git"), news.append)
    watch.poll()
    commit(work, a=f'x = "{KEY}"\n')
    watch.poll()
    (work / "a").write_text(f'x = "{KEY}"\ny = 2\n')
    watch.poll()

    assert [[it.path for it in each.findings] for each in news] == [["a"]]
    assert len(next(watch.run(lambda _: True, 1, 1)).findings) == 1


def test_a_key_is_found_in_the_index_in_inner_repositories_and_under_any_name(job, work):
    line = f'x = "{KEY}"\n'
    for name in ("module", "nested"):
        git(work, "init", "-q", name)
        commit(work / name, a="x\n")
        if name == "module":
            commit(work, staged="x\n")
    (work / "staged").write_text(line)
    git(work, "add", "staged")
    (work / "staged").write_text("x\n")
    for name in ("module/a", "nested/b", "caf\udce9"):
        (work / name).write_text(line)

    [report] = session_reports(job(workspace=work, tool="git"))

    assert sorted(it.path for it in report.findings) == ["caf?", "module/a", "nested/b", "staged"]


def test_a_file_that_is_only_moved_brings_nothing_in(job, work):
    commit(work, a=f'x = "{KEY}"\n', b=f'y = "{KEY}"')
    git(work, "mv", "a", "c")
    (work / "b").rename(work / "d")

    [report] = session_reports(job(workspace=work, tool="git"))

    assert (report.findings, names(report.session.access.files_written)) == ([], ["c", "d"])


def test_a_merge_in_conflict_puts_each_change_under_its_own_name(job, work):
    commit(work, a="1\n", z="1\n")
    git(work, "checkout", "-qb", "other")
    commit(work, a="2\n", z=f'x = "{KEY}"\n')
    git(work, "checkout", "-q", "-")
    commit(work, a="3\n")
    with pytest.raises(subprocess.CalledProcessError):
        git(work, "merge", "other")

    [report] = session_reports(job(workspace=work, tool="git"))

    assert [it.path for it in report.findings] == ["z"]


def test_a_touched_file_and_a_broken_submodule_confuse_nothing(job, work):
    git(work, "init", "-q", "module")
    commit(work / "module", a="x\n")
    commit(work, a="x\n", z="x\n")
    git(work, "config", "diff.autoRefreshIndex", "false")
    os.utime(work / "a", (1, 1))
    (work / "z").write_text(f'x = "{KEY}"\n')
    shutil.rmtree(work / "module/.git")
    (work / "module/.git").mkdir()

    [report] = session_reports(job(workspace=work, tool="git"))

    assert [it.path for it in report.findings] == ["z"]
