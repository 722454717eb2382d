"""S3, as SeaweedFS speaks it. It checks signatures as AWS does."""

import json
import time
import urllib.parse
import urllib.request

import pytest

KEYS = {"AWS_ACCESS_KEY_ID": "reader", "AWS_SECRET_ACCESS_KEY": "a/secret+key"}
IDENTITIES = [
    {
        "name": "reader",
        "credentials": [{"accessKey": "reader", "secretKey": "a/secret+key"}],
        "actions": ["Read", "List"],
    },
    {"name": "anonymous", "actions": ["Read:public", "List:public"]},
]


def put(filer_port, key, content):
    """Through the filer, which takes no signature. It refuses until its volumes are ready."""
    url = f"http://127.0.0.1:{filer_port}/buckets/{urllib.parse.quote(key)}"
    request = urllib.request.Request(url, content, {"Content-Type": "application/octet-stream"}, method="PUT")
    deadline = time.monotonic() + 120
    while True:
        try:
            return urllib.request.urlopen(request, timeout=60).close()
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


@pytest.fixture(scope="module")
def endpoint(servers, tree, tmp_path_factory):
    folder, ports = tmp_path_factory.mktemp("seaweedfs"), servers.free_ports(8)
    (folder / "s3.json").write_text(json.dumps({"identities": IDENTITIES}))
    flags = [f"{part}.port{kind}" for part in ("s3", "filer", "master", "volume") for kind in ("", ".grpc")]
    command = [
        servers.program("weed"),
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-s3",
        "-s3.config=s3.json",
    ]
    command += [
        "-master.telemetry=false",
        "-s3.port.iceberg=0",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=100",
        "-volume.minFreeSpace=0",
    ]
    command += [f"-{flag}={port}" for flag, port in zip(flags, ports, strict=True)]
    with servers.running(command, ports[0], folder):
        for path in filter(lambda path: path.is_file(), tree.rglob("*")):
            put(ports[2], f"lab/deep/{path.relative_to(tree)}", path.read_bytes())
        put(ports[2], "public/weather.nc", (tree / "weather.nc").read_bytes())
        # More names than one page of a listing holds.
        for number in range(1100):
            put(ports[2], f"lab/crowded/log-{number}", b"")
        put(ports[2], "lab/crowded/model.safetensors", (tree / "dtypes.safetensors").read_bytes())
        yield f"http://127.0.0.1:{ports[0]}"


@pytest.fixture
def signed_in(endpoint, monkeypatch, no_real_credentials):
    for name, value in {**KEYS, "AWS_ENDPOINT_URL": endpoint}.items():
        monkeypatch.setenv(name, value)


def test_everything_reads_as_here(signed_in, reads_as_here):
    reads_as_here("s3://lab/deep")


def test_a_listing_goes_past_its_first_page(signed_in, program):
    assert program.query("ls", "s3://lab/crowded")["tensors"]


def test_a_profile_brings_the_keys_and_the_endpoint(endpoint, program, tmp_path, monkeypatch):
    (tmp_path / ".aws").mkdir()
    (tmp_path / ".aws/credentials").write_text("[lab]\n" + "".join(f"{k.lower()} = {v}\n" for k, v in KEYS.items()))
    (tmp_path / ".aws/config").write_text(f"[profile lab]\nendpoint_url = {endpoint}\n")
    monkeypatch.setenv("AWS_PROFILE", "lab")
    assert program.query("ls", "s3://lab/deep/weather.nc")["tensors"]


def test_without_keys_only_a_public_bucket_opens(endpoint, program, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    assert program.query("ls", "s3://public/weather.nc")["tensors"]
    assert "no credentials were found" in program.refusal("ls", "s3://lab/deep/weather.nc")


def test_refusals_name_their_cause_and_no_secret(signed_in, program, monkeypatch):
    assert "404 Not Found; NoSuchKey: check the bucket" in program.refusal("ls", "s3://lab/deep/nothing.npy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistaken")
    message = program.refusal("ls", "s3://lab/deep/weather.nc")
    assert "SignatureDoesNotMatch" in message and "mistaken" not in message
