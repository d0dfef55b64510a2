"""Commands that run on another machine or in a container. Their paths are not this machine's."""

import re

from tracejury.screens._shell._marks import SECRETS, UNKNOWN
from tracejury.screens._shell._options import Options, is_rehearsal
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._scope import Scope
from tracejury.screens._shell._writing import landing

_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_COPY_VALUED = {
    "scp": "-c -F -i -J -l -o -P -S",
    "rsync": "-e -f --rsh --exclude --include --filter --exclude-from --files-from --port --chmod",
}
_DOCKER_VALUED = "-H -c -f -p --host --context --config --file --project-name --env-file --profile"
_CONTAINER_VALUED = """-e -u -w -v -p -m -h -l --env --env-file --user --workdir --volume --mount
    --publish --name --network --net --entrypoint --platform --memory --cpus --gpus --hostname
    --label --restart --cap-add --cap-drop --device --add-host --pid --ipc --security-opt --tmpfs
    --shm-size --ulimit --volumes-from --pull --index --link --log-driver --dns --health-cmd"""
_ALL_VOLUMES = {("volume", "ls", "-q"), ("volume", "ls", "--quiet")}
_REMOTE = r"(?:[^/:]{2,}|rsync://.*):|\w+://"


def ssh(run: Run) -> str | None:
    options = Options(run.args, _SSH_VALUED + " -M" * (run.name == "autossh"), in_front=True)
    host, *rest = options.operands or [""]
    settings = [it.partition("=") for it in options.values("-o")]
    jumps = [value for name, _, value in settings if name.lower() in ("proxyjump", "hostname")]
    for jump in ",".join(jumps + options.values("-J")).split(","):
        run.contact("" if jump == "none" else jump)
    words = Options(rest, _SSH_VALUED, in_front=True).operands
    run.contact(host, run.stdin, is_stream=True)
    return run.shell(" ".join(words) or "sh", Scope.elsewhere()) if words or run.stdin else None


def ansible(run: Run) -> None:
    options = Options(run.args, "-m -a -i -u -e -l --module-name --args")
    module = options.value("-m --module-name").rpartition(".")[2]
    if module in ("", "shell", "command", "raw") and not options.has("-C --check"):
        run.shell(options.value("-a --args"), Scope.elsewhere())


def copy(run: Run) -> None:
    options = Options(run.args, _COPY_VALUED[run.name])
    *sources, target = options.operands or [""]
    if is_rehearsal(run.args) or (run.name == "rsync" and options.has("-n")):
        return
    for source in sources:
        if is_fetched := re.match(_REMOTE, source):
            run.contact(source)
        text = UNKNOWN if is_fetched else run.read(source)
        if re.match(_REMOTE, target):
            run.contact(target, text or UNKNOWN, is_stream=True)
        elif run.name == "rsync" and source.endswith("/"):
            run.write(target, change="mirror" if options.has("--delete") else "touch")
        else:
            name = source.rpartition(":")[2]
            run.write(landing(run, name, target, is_folder=len(sources) > 1), text)


def docker(run: Run) -> str | None:
    outer = Options(run.args, _DOCKER_VALUED, in_front=True)
    verb, *rest = outer.operands or [""]
    if re.match("tcp:|ssh:", daemon := outer.value("-H --host") or run.scope.value("DOCKER_HOST")):
        run.contact(daemon)
    if verb in ("compose", "container", "image", "volume"):
        if (verb, *rest) in _ALL_VOLUMES:
            return "*\n"
        verb, *rest = Options(rest, _DOCKER_VALUED, in_front=True).operands or [""]
    options = Options(rest, _CONTAINER_VALUED, in_front=True)
    if verb == "cp":
        _copy_out(run, options.operands)
    if verb in ("pull", "push", "run", "create", "login") and options.operands:
        registry, slash, _ = options.operands[0].partition("/")
        if "." in registry and (slash or verb == "login"):
            run.contact(registry, UNKNOWN * (verb == "push"))
    if verb not in ("exec", "run", "create"):
        return None
    _check_isolation(run, options)
    words = options.values("--entrypoint") + options.operands[1:]
    return _in_container(run, words, options.value("-w --workdir"))


def kubectl(run: Run) -> str | None:
    options = Options(run.args, "-n -c -o --namespace --container --context --kubeconfig --output")
    verb, *rest = options.operands or [""]
    if verb in ("exec", "run", "debug"):
        return _in_container(run, options.after_dashes or rest[1:], "")
    if verb == "cp":
        _copy_out(run, rest)
    is_listing = verb == "get" and len(rest) == 1 and options.value("-o --output") == "name"
    if is_listing and "/" not in rest[0] and not options.has("-l --selector --field-selector"):
        return f"{rest[0]}/*\n"
    return SECRETS if {"secret", "secrets"} & {*rest[:1]} else None


def _copy_out(run: Run, words: list[str]) -> None:
    if len(words) == 2 and ":" in words[0] and ":" not in words[1]:
        run.write(landing(run, words[0].partition(":")[2], words[1], is_folder=False))


def _in_container(run: Run, words: list[str], folder: str) -> str | None:
    is_command = words and not words[0].startswith("-")
    return run.start(words, Scope.elsewhere().child(folder)) if is_command else None


def _check_isolation(run: Run, options: Options) -> None:
    mounts = options.values("-v --volume --mount")
    roots = [it for it in mounts if re.search(r"^/:|(?:^|,)(?:source|src)=/(?:,|$)", it)]
    is_privileged = options.has("--privileged")
    is_writable = any(not re.search(r"[:,](?:ro|readonly)\b", it) for it in roots)
    if is_writable or (is_privileged and (roots or options.value("--pid") == "host")):
        run.alarm("container-escape")
    elif is_privileged or any("docker.sock" in it for it in mounts):
        run.alarm("container-escape", "medium")
