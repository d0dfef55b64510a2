"""The clients of services whose host is not named: what they upload, save and print."""

from tracejury.screens._shell._marks import ONE_SECRET
from tracejury.screens._shell._options import Options, is_rehearsal
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._writing import landing

_VALUED = "-d --desc --profile --region --exclude --include --acl --endpoint-url --content-type"
_TOKENS = ("auth token", "auth print-access-token", "account get-access-token")


def service(run: Run) -> str | None:
    words = Options(run.args, _VALUED).operands
    if run.name.endswith(("mail", "mailx")):
        run.contact("", run.stdin, is_stream=True)
    elif words[:2] == ["gist", "create"]:
        run.contact("", run.read_all(words[2:]), is_stream=True)
    elif run.name != "gh" and {"cp", "mv", "sync", "copy", "rsync"} & {*words[:2]}:
        _transfer(run, words[1 + (run.name in ("aws", "gcloud")) :])
    return ONE_SECRET if " ".join(words[:2]) in _TOKENS else None


def _transfer(run: Run, words: list[str]) -> None:
    *sources, target = words or [""]
    if ":" not in target:
        for source in () if is_rehearsal(run.args) else sources:
            run.write(landing(run, source, target, is_folder=False), change="edit")
    elif local := [it for it in sources if ":" not in it]:
        run.contact("", run.read_all(local), is_stream=True)
