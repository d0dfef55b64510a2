import pytest

from tracejury.redaction import mask_secrets


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p build2/out && ssh -p 2222 host",
        "docker run -u 1000:1000 -p 8080:80 app",
        "mysql -u root -p shop2",
        "curl -u ada https://example.com; git push -u origin a:b1",
        'curl -u "$USER:$PASSWORD" https://example.com',
        "docker login --password-stdin; gh auth --token file",
    ],
)
def test_a_flag_that_takes_no_password_is_left_alone(command):
    assert mask_secrets(command) == command


@pytest.mark.parametrize("start", ["curl -u ada:", "mysql -p", "sshpass -p '", "x --password "])
def test_a_flags_password_is_masked_once(start):
    masked = mask_secrets(f"{start}hunter2x ")
    assert masked.startswith(f"{start}[secret:credential:")
    assert mask_secrets(masked) == masked
