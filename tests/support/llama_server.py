"""llama.cpp's server on a free loopback port. `make test-local` names it and its model."""

import os
import re
import socket
import subprocess
import tempfile

import httpx

from tests.support.collector import eventually

_SERVER, _MODEL = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_MODEL")
# The quickest on a build for any x86 CPU, which converts 16-bit floats in software.
_PLAIN_FLOATS = "--flash-attn off --cache-type-k f32 --cache-type-v f32"


class LlamaServer:
    """`with LlamaServer(window) as server:` gives `.url`, which speaks OpenAI's protocol."""

    def __init__(self, window, longest_reply=-1):
        assert _SERVER, "run this with `make test-local`"
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        options = f"--host 127.0.0.1 --port {port} --ctx-size {window} --parallel 1"
        options += f" --n-predict {longest_reply} --offline --metrics {_PLAIN_FLOATS}"
        self._command = [_SERVER, "--model", _MODEL, *options.split()]
        self._root = f"http://127.0.0.1:{port}"
        self.url = f"{self._root}/v1"

    def __enter__(self):
        self._log = tempfile.TemporaryFile("a+")
        self._http = httpx.Client(base_url=self._root, trust_env=False, timeout=60)
        # Its own variables could name another model, a key or a cut for long prompts.
        env = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")}
        self._process = subprocess.Popen(self._command, stdout=self._log, stderr=self._log, env=env)
        try:
            eventually(self._is_ready, timeout=120)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        self._http.close()
        self._log.seek(0)
        print(self._log.read())  # pytest shows it when a test fails.
        self._log.close()

    def _is_ready(self):
        assert self._process.poll() is None, "llama-server stopped"
        try:
            return self._http.get("/health").is_success
        except httpx.TransportError:
            return False

    def tokens_in(self, text):
        return len(self._http.post("/tokenize", json={"content": text}).json()["tokens"])

    def tokens_written(self):
        """By the server's own count, since it started."""
        counters = self._http.get("/metrics").text
        return float(
            re.search(r"^llamacpp:tokens_predicted_total (\S+)", counters, re.MULTILINE)[1]
        )
