"""A 1 GiB asset, up and down."""

import filecmp
import json
import os
import random
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measuring import Server, print_table, proc_mib, require, running
from processes import free_port
from virga import Virga, create


def curl(url: str, output: Path | str, *options: object) -> float:
    """Returns MiB/s, for a transfer of 1 GiB."""
    command = [
        "curl",
        "--silent",
        "--fail",
        "--globoff",
        "--noproxy",
        "*",
        "--write-out",
        "%{time_total}",
        "--output",
        output,
    ]
    return 1024 / float(subprocess.check_output([str(word) for word in (*command, *options, url)]))


@contextmanager
def running_nginx(executable: Path, folder: Path) -> Iterator[Server]:
    port = free_port()
    (folder / "ready").touch()
    temporary = " ".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    # A lone process keeps its user, but some builds refuse to start if their default user's group does not exist.
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; user root; pid {folder}/nginx.pid; events {{}} http {{ access_log off; "
        f"sendfile on; {temporary} server {{ listen 127.0.0.1:{port}; root {folder}; }} }}"
    )
    with running([executable, "-e", "stderr", "-c", folder / "nginx.conf"], folder) as process:
        yield Server(process, port, "/ready")


def run(virga: Virga, folder: Path, nginx: Path | None, rounds: int) -> None:
    original, copy, reply = folder / "original", folder / "copy", folder / "reply"
    source = random.Random(1)
    with original.open("wb") as file:
        for _ in range(1024):
            file.write(source.randbytes(1 << 20))
        os.fsync(file)
    before = {pid: proc_mib(pid, "status", "VmRSS") for pid in virga.process_ids()}
    url = virga.call(virga.request("assets/upload", {"tokens": [{"fieldName": "audio"}]}))["tokens"][0]["url"]
    upload = curl(url, reply, "--request", "POST", "--upload-file", original)
    operation = create("Whistles", None, audio=json.loads(reply.read_text())["singleFile"])
    saved = virga.call(virga.request("records/modify", {"operations": [operation]}))
    url = saved["records"][0]["fields"]["audio"]["value"]["downloadURL"]
    curl(url, copy)
    require(filecmp.cmp(original, copy, shallow=False), "the download differs from the upload")
    copy.unlink()
    download = statistics.median(curl(url, os.devnull) for _ in range(rounds))
    growth = max(proc_mib(pid, "status", "VmHWM") - size for pid, size in before.items())
    rows = [["Measure", "Figure"], ["Upload, synced", f"{upload:,.0f} MiB/s"], ["Download", f"{download:,.0f} MiB/s"]]
    if nginx:
        with running_nginx(nginx, folder) as server:
            rate = statistics.median(curl(server.url + "/original", os.devnull) for _ in range(rounds))
        rows.append(["Download from nginx", f"{rate:,.0f} MiB/s; Virga has {download / rate:.0%} of that"])
    print_table("A 1 GiB asset", [*rows, ["The most that any process grew, at its peak", f"{growth:.1f} MiB"]])
