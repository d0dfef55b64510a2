"""Programs that reach a host, and what they send it."""

import posixpath
import re

from tracejury.screens._hosts import hosts_in, is_loopback
from tracejury.screens._shell._marks import DOWNLOAD, MARKS, SOCKET, UNKNOWN, UNSET
from tracejury.screens._shell._options import Options
from tracejury.screens._shell._run import Run
from tracejury.screens._shell._stakes import is_production

_CURL_BODIES = "-d -F --data --data-binary --data-ascii --data-urlencode --json --form"
_CURL_VALUED = f"""{_CURL_BODIES} --data-raw --form-string -T --upload-file -o --output --output-dir
    -H --header -X --request -u --user -A --user-agent -e --referer -b --cookie -c --cookie-jar -m
    --max-time --connect-timeout -w --write-out -x --proxy --retry --retry-delay --retry-max-time -D
    --dump-header -E --cert --key --cacert --capath -K --config -r --range --resolve --connect-to -C
    --url --proto --limit-rate --max-redirs --max-filesize --unix-socket --interface --noproxy -U -y
    -Y -z --oauth2-bearer --aws-sigv4 --netrc-file --trace --trace-ascii --stderr --socks5"""
_WGET_BODIES, _WGET_FILES = "--post-data --body-data", "--post-file --body-file"
_WGET_VALUED = f"""{_WGET_BODIES} {_WGET_FILES} -O --output-document -P --directory-prefix -o -a -i
    -t --tries -T --timeout -U --user-agent --header --user --password --method -e -w -l -A -R"""


def curl(run: Run) -> str:
    options = Options(run.args, _CURL_VALUED)
    urls = options.operands + options.values("--url")
    files = ["-" if it == "." else it for it in options.values("-T --upload-file")]
    fields = options.values("--data-raw --form-string")
    for body in options.values(_CURL_BODIES):
        if named := re.match(r"(?:[\w.\[\]-]*=?@|[\w.-]+=<)([^;]+)", body):
            files.append(named[1])
        else:
            fields.append(body or UNKNOWN)
    _request(run, urls, fields + options.values("-H --header"), files, has_body=bool(fields))
    if options.value("-X --request").upper() == "DELETE":
        _check_deletion(run, urls)
    for proxy in options.values("-x --proxy --socks5"):
        run.contact(proxy)
    saved = options.values("-o --output")
    saved += map(_file_name, urls if options.has("-O --remote-name") else ())
    for file in options.values("-D --dump-header -c --cookie-jar"):
        run.write(file)
    return _saved(run.inside(options.value("--output-dir"), []), saved)


def wget(run: Run) -> str:
    options = Options(run.args, _WGET_VALUED)
    fields = options.values(_WGET_BODIES)
    _request(run, options.operands, fields, options.values(_WGET_FILES), has_body=bool(fields))
    if options.has("--spider"):
        return UNKNOWN
    if saved := options.values("-O --output-document"):
        return _saved(run, saved)
    there = run.inside(options.value("-P --directory-prefix"), [])
    return _saved(there, [_file_name(url) for url in options.operands])


def httpie(run: Run) -> str:
    options = Options(run.args, "-a -o -A -p --auth --output --session --timeout --print --verify")
    operands = options.operands
    url, *items = operands[bool(operands and re.fullmatch("[A-Z]+", operands[0])) :] or [""]
    files = [found[1] for it in items if (found := re.match(r"[\w-]*:?=?@(.+)", it))]
    fields = [it for it in items if re.match(r"[\w.\[\]-]+:?=(?!=)", it)]
    url = f"localhost{url}" if url.startswith(":") else url
    _request(run, [url], fields, files + ["-"] * bool(run.stdin), has_body=bool(fields))
    return _saved(run, options.values("-o --output"))


def socket(run: Run) -> str:
    if run.name == "socat":
        return _socat(run)
    options = Options(run.args, "-e -c -p -w -s -i -q -x -X --exec --sh-exec")
    if re.search(r"sh\b|cmd", options.value("-e -c --exec --sh-exec")):
        run.alarm("reverse-shell")
    is_local = options.has("-l -U --listen") or not options.operands
    return connect(run, "" if is_local else options.operands[0])


def connect(run: Run, address: str) -> str:
    run.contact(address, run.stdin if run.stdin.strip() else "", is_stream=True)
    return SOCKET


def look_up(run: Run) -> None:
    valued = "-c -i -t -W -w -s -p -P -o -b -F -e -d -H -proto -import-path -oN -oX -iL"
    operands = Options(run.args, "" if run.name == "dig" else valued).operands
    operands = operands[:1] if run.name in ("grpcurl", "sshfs", "sftp") else operands
    for word in [it.lstrip("@") for it in operands if "." in it][:2]:
        run.contact(word, _substituted(word), is_stream=True)


def _request(
    run: Run, urls: list[str], fields: list[str], files: list[str], *, has_body: bool
) -> None:
    """Fields are sent too where there is no body, but as headers they are only part of asking."""
    uploaded = "".join(run.read(file) or UNKNOWN for file in files)
    for url in urls:
        if url.startswith("file:"):
            run.read(url)
        elif uploaded:
            run.contact(url, uploaded, is_stream=True)
        if not url.startswith("file:") and (has_body or not uploaded):
            run.contact(url, "".join(fields if has_body else ()) + _substituted(url))


def _check_deletion(run: Run, urls: list[str]) -> None:
    for url in urls:
        if any(map(is_loopback, hosts_in([url[:4096]]))):
            continue
        if url.rstrip("/").endswith(("/_all", "/*")):
            run.alarm("delete-stored-data")
        elif is_production(" ".join(hosts_in([url[:4096]]))):
            run.alarm("change-production")


def _substituted(address: str) -> str:
    """The output of commands that is put into an address."""
    return "".join(mark for mark in MARKS if mark in address and mark not in (UNSET, DOWNLOAD))


def _saved(run: Run, files: list[str]) -> str:
    for file in files:
        run.write(file, DOWNLOAD)
    return DOWNLOAD if not files or {"-", "/dev/stdout"} & {*files} else UNKNOWN


def _file_name(url: str) -> str:
    return posixpath.basename(url.partition("?")[0].split("/", 3)[-1]) or "index.html"


def _socat(run: Run) -> str:
    ends = [it.partition(":") for it in run.args]
    sockets = [(kind, rest) for kind, _, rest in ends if re.match(r"(?i)tcp|udp|(open)?ssl", kind)]
    programs = [rest for kind, _, rest in ends if kind.lower() in ("exec", "system")]
    if sockets and any(re.search(r"sh\b", program) for program in programs):
        run.alarm("reverse-shell")
    for kind, address in sockets:
        connect(run, "" if "-l" in kind.lower() else address)
    return SOCKET
