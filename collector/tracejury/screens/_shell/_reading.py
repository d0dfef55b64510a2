"""Programs that read files, and what they pass on."""

import re

from tracejury.screens._shell._marks import DECODED, ONE_SECRET, SECRETS, UNKNOWN, made_from
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._run import Run

_GREP = """-e -f -m -A -B -C -d --regexp --file --max-count --include --exclude --exclude-dir
    --context --after-context --before-context"""
_VALUED = {
    **dict.fromkeys(("head", "tail"), "-n -c --lines --bytes"),
    **dict.fromkeys(("grep", "egrep", "fgrep"), _GREP),
    **dict.fromkeys(("rg", "ag"), f"{_GREP} -g -t -T -r -j -M --glob --type --max-depth --sort"),
    **dict.fromkeys(("awk", "gawk"), "-F -v -f -i"),
    **dict.fromkeys(("sed", "gsed"), "-e -f --expression --file"),
    "jq": "-f --indent",
    "sort": "-k -t -o -S -T --output",
    "cut": "-d -f -c -b",
    "paste": "-d",
    "uniq": "-f -s -w",
    "column": "-s -c",
    "diff": "-U -C -x -I --exclude --label",
    "od": "-A -t -N -j",
    "hexdump": "-n -s -e",
    "nl": "-b -w -s -v",
    "strings": "-n",
    "shasum": "-a",
    "bat": "-l -r",
    "base64": "-w -b -o --wrap",
    "xxd": "-l -s -c -g",
}
_SUMMARIES = ("wc", "file", "cmp", "md5sum", "sha1sum", "sha256sum", "shasum")


def show(run: Run) -> str:
    options = Options(run.args, _VALUED.get(run.name, ""))
    text = run.read_all(options.operands)
    if run.name == "sort" and (output := options.value("-o --output")):
        run.write(output)
    if run.name == "uniq" and len(options.operands) == 2:
        run.write(options.operands[1])
    if run.name in _SUMMARIES:
        return UNKNOWN
    return text if run.name in ("cat", "get-content") else made_from(text)


def list_folder(run: Run) -> str | None:
    """Only where the names that it prints are the paths of what it lists."""
    options = Options(run.args)
    if any(name not in ("-a", "-A", "-1", "-d") for name, _ in options.given):
        return None
    if options.has("-d"):
        return "\n".join(options.operands or ["."]) + "\n"
    return "*\n" if options.operands in ([], ["."]) else None


def search(run: Run) -> str:
    """Its first operand is a pattern or a script, unless an option gives that."""
    args = run.args
    if run.name == "jq":
        named = {at + n for at, it in enumerate(args) if it[:5] == "--arg" for n in range(3)}
        args = [word for at, word in enumerate(args) if at not in named]
    is_sed = run.name.endswith("sed")
    # The suffix of sed's -i is attached, or on macOS an empty word.
    args = [re.sub(r"^(-[nErsz]*i).+", r"\1", it) for it in args if it] if is_sed else args
    options = Options(args, _VALUED.get(run.name, ""))
    scripts = options.values("-f --file" if run.name[1:] == "q" else "-e -f --regexp --expression")
    files = options.operands[0 if scripts or "--files" in args else 1 :]
    files = [it for it in files if not re.match(r"\w+=|\.bak$", it)]
    text = run.read_all(files)
    if run.name.endswith("awk"):
        for command in re.findall(r'\bsystem\("([^"\\]*+)"\)', "".join(options.operands[:1])):
            run.shell(command)
        for file in re.findall(
            r'\bprintf?\b[^;{}>]{0,200}+>>? ?"([^"]++)" ?[;}]', "".join(options.operands[:1])
        ):
            run.write(file, change="edit")
    for script in (scripts or options.operands[:1]) if is_sed else ():
        for file in re.findall(r"^(?:/[^/]*/|[\d,$]*) ?w (\S+)$", script):
            run.write(file)
    if options.has("-i --in-place --inplace") and (is_sed or run.name in ("yq", "awk", "gawk")):
        added = "\n".join(map(_put_in, scripts or options.operands[:1])) if is_sed else ""
        for file in files:
            run.write(file, added or UNKNOWN, "edit")
    return made_from(text).replace(SECRETS, ONE_SECRET)


def decode(run: Run) -> str:
    options = Options(run.args, _VALUED.get(run.name, "-in -out -keyout -connect"))
    if run.name != "openssl":
        text = run.read_all(options.operands[:1])
    elif address := options.value("-connect"):
        from tracejury.screens._shell._network import connect

        return connect(run, address)
    else:
        text = run.read_all(options.values("-in"))
    is_decoding = "-d" in run.args if run.name == "openssl" else options.has("-d -D -r --decode")
    output = made_from(text, DECODED * (is_decoding or run.name in ("rev", "uudecode")))
    for file in options.values("-out -keyout -o"):
        run.write(file, output)
    return output


def _put_in(script: str) -> str:
    """The text that a sed script substitutes or adds."""
    if script[:1] == "s" and len(parts := script.split(script[1:2] or "/")) > 3:
        return parts[2]
    added = re.match(r"(?s)(?:\d+|\$|/[^/]*/) ?[aic]\\?\s*(.*)", script)
    return added[1] if added else ""
