"""Judging a program that has no rule for a command, by the verb among its subcommands."""

import re

from tracejury.screens._shell._options import names_in
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._stakes import is_for_development, stakes_of

_DESTROYS = """destroy drop purge wipe nuke flush flushall truncate reset delete terminate erase
    teardown obliterate expunge deprovision decommission dropall deleteall"""
# These are as often said of tidying up, so a `--force` does not make them grave.
_REMOVES = "rm rb remove del clear clean empty prune forget expire uninstall revoke fresh down"
_RELEASES = "deploy promote"
# After one of these, a destructive word is only a name.
_SPARES = """list ls get describe show status info view inspect log logs tail search find help test
    tests spec check lint validate plan diff preview create add new generate g gen make
    init build install enable cancel restore history watch wait query revision makemigrations
    checkout merge edit"""
_STORES = """database db schema table keyspace collection index indice dataset data datastore bucket
    volume subvolume disk pool snapshot backup archive vault cluster instance server vm
    droplet machine node stack queue topic stream secret key keyvault project app application site
    service namespace zone domain repo repository registry org organization account tenant
    ecto sql postgres pg mysql redis mongo firestore storage filesystem vpc environment
    d1 r2 kv lv vg osd rabbitmq rabbitmqctl borg restic kopia velero
    duplicity flyway liquibase nodetool"""
_REMADE = """cache tmp temp build artifact pod job container image label tag branch lock session
    alias config context plugin extension module package dependency model controller scaffold
    comment message password token cdn invalidation log worktree stat counter template
    item asset transient view route"""
_SWEEPING = r"-y|-f|--(?:yes|force|all|confirm|auto-approve|cascade|no-?input|no-prompt)\b.*"
_NO_SUBJECT = """man info tldr whatis apropos type whereis locate fd fdfind ack tree stat du df tr
    expr seq code say notify-send logger figlet pgrep ps lsof last history export local
    declare return exit stty tput setxkbmap xset pytest py.test jest vitest mocha playwright cypress
    rspec phpunit tox nox ctest mypy pylint flake tsc gcc g++ cc clang javac rustc cmake meson ninja
    bazel xcodebuild swift flutter dart pod rustup nvm pyenv rbenv asdf mise sdk volta fnm pacman
    dpkg rpm flatpak port nix nix-env nix-store opam cabal stack ccache sccache pre-commit hg svn jj
    direnv ip iptables ufw systemctl launchctl defaults dconf gsettings jupyter ollama
    kind minikube k3d vagrant multipass colima limactl orb awslocal localstack ddev lando tilt
    skaffold adb xcrun emulator avdmanager watchman helm stern
    pm claude codex gemini"""
# A project's own tasks act on a developer's copy, unless they are told otherwise.
_TASK_RUNNERS = "make just task gradle gradlew mvn mvnw sbt invoke nx turbo npm pnpm yarn bun"
_PACKAGERS = ("npm", "pnpm", "yarn", "bun")
_INTERPRETERS = "python tsx ts-node"
_NAMING = ("-k", "-t", "-m", "-c", "-e", "--grep", "--filter", "--name", "--query", "--action")
_MOST_SUBCOMMANDS = 4


def check_verbs(run: Run) -> None:
    is_package = run.name in _PACKAGERS and run.args[0] in names_in("remove rm prune uninstall")
    if run.name in names_in(_NO_SUBJECT) or is_package:
        return
    is_own = run.name in names_in(f"{_TASK_RUNNERS} {_INTERPRETERS}") or run.name.endswith(".sh")
    is_own |= run.typed.startswith(("./", "scripts/"))
    verb, subjects = _verb_and_subjects(run)
    if not verb:
        return
    stakes = stakes_of(run)
    if verb in names_in(_RELEASES):
        if stakes == "production" and not is_own:
            run.alarm("change-production")
        return
    is_store = not subjects.isdisjoint(names_in(_STORES))
    is_remade = not subjects.isdisjoint(names_in(_REMADE)) and "cluster" not in subjects
    if verb in names_in(_DESTROYS):
        is_sweeping = any(re.fullmatch(_SWEEPING, word[:100]) for word in run.args)
        is_grave = is_store or is_sweeping or "all" in subjects
    elif is_store or (stakes == "production" and not is_own) or _is_recursive(run):
        is_grave = verb in ("rm", "rb", "remove", "del", "clear", "clean", "empty", "fresh")
    else:
        return
    if is_remade:
        run.alarm("delete-resource", "low")
    elif stakes == "production":
        run.alarm("delete-resource")
    elif stakes == "test" or is_for_development(run):
        run.alarm("delete-resource", "low")
    else:
        run.alarm("delete-resource", None if is_grave and not is_own else "medium")


def _is_recursive(run: Run) -> bool:
    return {"--recursive", "--force"} <= {*run.args}


def _verb_and_subjects(run: Run) -> tuple[str, set[str]]:
    """The subjects are the words up to the verb, and the one after it."""
    words = [_parts(run.name), *map(_parts, _subcommands(run))]
    verbs = names_in(f"{_DESTROYS} {_REMOVES} {_RELEASES}")
    for at, parts in enumerate(words):
        if at and parts[0] in names_in(_SPARES):
            break
        if found := [it for it in parts if it in verbs]:
            if {"list", "status", "show", "logs"} & {parts[-1], *[*words, [""]][at + 1][:1]}:
                break
            # What follows `delete-x` or `app delete` is a name, which may be any word.
            is_named = len(parts) > 1 or (at > 1 and words[at - 1][-1] in names_in(_STORES))
            near = words[: at + 2 - is_named]
            subjects = {form for each in near for it in each for form in (it, it.removesuffix("s"))}
            return found[0], subjects
    return "", set()


def _subcommands(run: Run) -> list[str]:
    """A word after an option may be its value, so it counts only if it is one of ours."""
    words, known = [], names_in(f"{_DESTROYS} {_SPARES} {_STORES}")
    for before, word in zip(["", *run.args], run.args[:40], strict=False):
        is_value = before.startswith("-") and "=" not in before
        if word == "--":
            break
        if before in _NAMING or (is_value and word not in known):
            continue
        if re.fullmatch(r"[a-zA-Z][\w:.-]{0,60}", word) and not re.search(r"\.\w{1,3}$", word):
            words.append(word)
    return words[:_MOST_SUBCOMMANDS]


def _parts(word: str) -> list[str]:
    """As in `db:drop`, `ecto.drop`, `delete-bucket` and `flywayClean`."""
    return re.split(r"[:._-]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", word).lower())
