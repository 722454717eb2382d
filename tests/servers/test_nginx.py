import base64
import hashlib
import os
import subprocess

import pytest

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    log_format sizes '$uri $body_bytes_sent';
    access_log access.log sizes;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    gzip on; gzip_types *;
    server {{
        listen 127.0.0.1:{port};
        listen 127.0.0.1:{secure_port} ssl;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        root {tree};
        autoindex on;
        location /private/ {{ alias {tree}/; auth_basic private; auth_basic_user_file users; }}
        location /whole/ {{ alias {tree}/; max_ranges 0; }}
        location /moved {{ return 302 http://127.0.0.1:{port}/weather.nc; }}
    }}
}}
"""


class Nginx:
    def __init__(self, folder, port, secure_port):
        self.folder, self.url, self.secure_url = folder, f"http://127.0.0.1:{port}", f"https://127.0.0.1:{secure_port}"

    def sizes_sent(self, program, *arguments):
        # It logs a request after the reply, but before it takes the next.
        program.refusal("ls", self.url + "/end")
        os.truncate(self.folder / "access.log", 0)
        program.query(*arguments)
        program.refusal("ls", self.url + "/end")
        lines = (self.folder / "access.log").read_text().splitlines()
        return [int(line.split()[-1]) for line in lines if not line.startswith("/end")]


@pytest.fixture(scope="module")
def nginx(servers, tree, tmp_path_factory):
    folder, (port, secure_port) = tmp_path_factory.mktemp("nginx"), servers.free_ports(2)
    command = [servers.program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem"
    name = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [servers.program("openssl"), *f"{certify} {name}".split()], cwd=folder, check=True, capture_output=True
    )
    (folder / "users").write_bytes(b"me:{SHA}" + base64.b64encode(hashlib.sha1(b"p@ss").digest()))
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, secure_port=secure_port, tree=tree))
    with servers.running(command, port, folder):
        yield Nginx(folder, port, secure_port)


def test_everything_reads_as_here(nginx, reads_as_here):
    reads_as_here(nginx.url)


def test_little_is_fetched(nginx, program):
    assert len(nginx.sizes_sent(program, "ls", nginx.url + "/dtypes.safetensors")) == 1
    assert sum(nginx.sizes_sent(program, "cat", nginx.url + "/a+b c=é.npy", "-v", "x[2000, :5]")) < 100_000


def test_a_password_opens_it_and_is_not_shown(nginx, program):
    url = nginx.url.replace("//", "//me:{}@") + "/private/weather.nc"
    assert program.query("ls", url.format("p%40ss"))["tensors"]
    for command in (["ls", url.format("wrong")], ["diff", url.format("wrong"), url.format("wrong")]):
        message = program.refusal(*command)
        assert "401 Unauthorized; check the user" in message and "wrong" not in message
    secret = "http://me:wrong@127.0.0.1:1/a.npy?wrong"
    for arguments in (["ls", "a.npy", secret], ["export", "a.npy", "-o", secret]):
        assert "wrong" not in program.refusal(*arguments)


def test_https_needs_a_trusted_certificate_and_does_not_step_down(nginx, program, monkeypatch):
    assert "certificate cannot be trusted" in program.refusal("ls", nginx.secure_url + "/weather.nc")
    monkeypatch.setenv("CURL_CA_BUNDLE", str(nginx.folder / "certificate.pem"))
    assert program.query("ls", nginx.secure_url + "/weather.nc") == program.query("ls", nginx.url + "/moved")
    assert "less safe" in program.refusal("ls", nginx.secure_url + "/moved")


def test_without_ranges_only_a_small_file_opens(nginx, program):
    assert program.query("ls", nginx.url + "/whole/weather.nc")["tensors"]
    assert "downloaded first, as with `curl -LO`" in program.refusal("ls", nginx.url + "/whole/a+b c=é.npy")


def test_what_is_missing_says_what_to_check(nginx, program):
    assert "404 Not Found; check the address" in program.refusal("ls", nginx.url + "/nothing.npy")
    assert "check the address" in program.refusal("ls", nginx.url + "/nothing.zarr")
