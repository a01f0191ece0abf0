"""`--via` through a real sshd on loopback, which the test starts for itself."""

import getpass
import json
import os
import shlex
import socket
import subprocess
from pathlib import Path

import pytest
from built import PROGRAM
from fake_gpu import FAULTS, FakeGpu, wait_until


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def ssh(tmp_path_factory):
    """The words that run a command through it."""
    folder = tmp_path_factory.mktemp("sshd")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    # A login that greets on standard output, as many do.
    (folder / "config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host
        AuthorizedKeysFile {folder}/user.pub
        PasswordAuthentication no
        StrictModes no
        PidFile none
        ForceCommand echo Welcome; echo {{}}; eval "$SSH_ORIGINAL_COMMAND"
        """)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "config", "-E", folder / "log"]) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            assert server.poll() is None, (folder / "log").read_text()
            options = [
                "BatchMode=yes",
                "IdentitiesOnly=yes",
                "IdentityAgent=none",
                f"UserKnownHostsFile={folder}/known",
            ]
            words = ["ssh", "-F", "none", "-i", f"{folder}/user", "-p", str(port), *(f"-o{one}" for one in options)]
            yield [*words, f"{getpass.getuser()}@127.0.0.1"]
        finally:
            server.terminate()


@pytest.fixture
def gpu(tmp_path, ssh):
    fake = FakeGpu(tmp_path)
    fake.via = shlex.join([*ssh, "env", *(f"{name}={value}" for name, value in fake.variables.items())])
    yield fake
    fake.assert_nothing_is_left()


def test_the_runner_and_a_job_travel_there_and_results_come_back(gpu):
    sources = [FAULTS / "twice.cu", FAULTS / "overrun.cu"]
    done = gpu.call(PROGRAM, "run", *sources, "--no-check", "--via", gpu.via, "--json", LD_LIBRARY_PATH="")
    twice, overrun = (kernel["launches"][0] for kernel in json.loads(done.stdout)["kernels"])
    assert twice["conversions"][0]["outcome"]["status"] == "matches", done.stdout
    assert twice["conversions"][0]["outcome"]["timing"]["median_us"] > 0
    assert overrun["original"]["status"] == "out of bounds"
    assert done.returncode == 1


def test_doctor_uses_an_installed_runner(gpu):
    done = gpu.call(PROGRAM, "doctor", "--via", gpu.via, "--runner", PROGRAM.parent / "tilescope-runner")
    assert "Fake GPU (sm_90)" in done.stdout


def test_a_lost_connection_ends_all_that_ran_there(gpu):
    words = ["run", FAULTS / "endless.cu", "--no-check", "--limit", "1000", "--via", gpu.via]
    with gpu.start(PROGRAM, *words) as process:
        wait_until(lambda: list((gpu.folder / "tmp").glob("*/conversion_*.py")))
        process.kill()


def test_what_the_far_side_says_of_a_failure_is_shown(gpu):
    done = gpu.call(PROGRAM, "run", FAULTS / "twice.cu", "--via", gpu.via, "--runner", "no-such-runner")
    assert done.returncode == 1
    assert "(exit status 127) before the runner had started" in done.stderr
    assert "no-such-runner" in done.stderr
