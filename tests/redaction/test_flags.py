import re

import pytest

from tracejury.redaction import mask_secrets


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p build2/out && ssh -p 2222 host",
        "docker run -u 1000:1000 -p 8080:80 app",
        "mysql -u root -p shop2",
        "mysql -u root -p<dump.sql",
        "docker run --name mongo -p 27017:27017 mongo; find /var/lib/mysql -print0",
        "ansible-playbook --private-key keys/id_ed25519 --starting-token Zq8x2Lk9Zq8x2Lk9",
        "psql --no-password shop2024 --password -h127.0.0.1; docker build --secret id=npm2,src=a",
        'sshpass -p "$(cat a1)" true',
        "curl -u ada https://example.com; git push -u origin a:b1",
        'curl -u "$USER:$PASSWORD" https://example.com',
        "docker login --password-stdin; gh auth --token file",
    ],
)
def test_a_flag_that_takes_no_password_is_left_alone(command):
    assert mask_secrets(command) == command


@pytest.mark.parametrize(
    ("start", "password", "end"),
    [
        ("curl -su ada:", "hunter2x", " example.com"),
        ("curl -s \\\n  -u 'ada:", "a;b c", "' example.com"),
        ("docker exec db /usr/bin/mysql -p", "hunter2x", "&&ls"),
        ("sshpass -p '", "correct horse", "' ssh host"),
        ("redis-cli -a ", "hunter2x", "; ls"),
        ("x --password ", "hunter2x", ""),
    ],
)
def test_a_flags_password_is_masked_whole_and_once(start, password, end):
    masked = mask_secrets(start + password + end)
    assert re.sub(r"\[secret:credential:\w+\]", "*", masked) == f"{start}*{end}"
    assert mask_secrets(masked) == masked
