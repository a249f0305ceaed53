"""No download gives a wrong byte, and none of a damaged asset ends as if it were whole."""

import http.client
import json
import random
import sqlite3
import subprocess
import unittest
from contextlib import closing
from urllib.parse import urlsplit

from bucket import Bucket, Keys
from faults import FaultySuite, Notes
from processes import Process, executables, loopback_prefix, wait_until

BLOCK = 128 << 10
SMALL = random.Random(1).randbytes(1000)
MEDIUM = random.Random(2).randbytes(3_000_000)
LARGE = random.Random(3).randbytes(17 << 20)


def flipped(content, position):
    return content[:position] + bytes([content[position] ^ 1]) + content[position + 1 :]


class Downloads:
    """What holds for every store. `replace_object` changes the bytes of the one object of a size."""

    sizes = (SMALL, MEDIUM)

    def store(self, content):
        name = f"note{len(content)}"
        self.notes.save(name, file=self.notes.upload(content))
        return urlsplit(self.notes.download_url(name)).path

    def get(self, path, span=None):
        """The status, the bytes that arrived, and whether they were as many as announced."""
        try:
            response, body = self.suite.fetch("GET", path, **({"Range": f"bytes={span}"} if span else {}))
        except http.client.IncompleteRead as cut:
            return None, cut.partial, False
        return response.status, body, True

    def assert_withheld(self, path, right, span=None):
        """Either the damage is named, or the reply breaks off after right bytes only."""
        status, body, is_whole = self.get(path, span)
        if is_whole:
            self.assertEqual(status, 500)
            self.assertIn("does not match its checksum", json.loads(body)["reason"])
        else:
            self.assertTrue(right.startswith(body) and len(body) < len(right))

    def forget_checksums(self):
        """As for the blobs of format version 1."""
        with closing(sqlite3.connect(self.suite.data / "assets/assets.sqlite")) as assets, assets:
            return assets.execute("DELETE FROM block_checksums").rowcount

    def test_ranges_at_the_edges_of_blocks_are_right(self):
        path = self.store(MEDIUM)
        for _ in range(2):
            for first, last in [(0, 0), (BLOCK - 1, BLOCK), (BLOCK, 2 * BLOCK - 1), (5, 2_999_999), (2_999_999,) * 2]:
                self.assertEqual(self.get(path, f"{first}-{last}"), (206, MEDIUM[first : last + 1], True))
            self.assertEqual(self.forget_checksums(), 1)

    def test_damage_anywhere_in_any_size_is_withheld_until_an_upload_mends_it(self):
        for content in self.sizes:
            path = self.store(content)
            for position in [0, len(content) // 2, len(content) - 1]:
                with self.subTest(size=len(content), position=position):
                    self.replace_object(flipped(content, position))
                    self.assert_withheld(path, content)
                    self.assert_withheld(path, content, "0-")
                    self.assert_withheld(path, content[position:], f"{position}-{position}")
            self.notes.upload(content)
            self.assertEqual(self.get(path), (200, content, True))
        self.assertTrue(self.suite.logged("an asset is damaged"))

    def test_a_range_away_from_the_damage_is_served(self):
        path = self.store(MEDIUM)
        self.replace_object(flipped(MEDIUM, BLOCK))
        self.assertEqual(self.get(path, f"0-{BLOCK - 1}"), (206, MEDIUM[:BLOCK], True))
        self.assertEqual(self.get(path, f"{2 * BLOCK}-"), (206, MEDIUM[2 * BLOCK :], True))

    def test_a_blob_without_checksums_is_compared_whole_before_any_range(self):
        path = self.store(MEDIUM)
        self.forget_checksums()
        self.replace_object(flipped(MEDIUM, 2_000_000))
        for span in [None, "0-9", "2000000-2000000"]:
            self.assertEqual(self.get(path, span)[0], 500)
        self.assertEqual(self.forget_checksums(), 0)

    def test_an_export_fails_and_keeps_no_damaged_file(self):
        content = self.sizes[-1]
        self.store(content)
        self.replace_object(flipped(content, len(content) - 1))
        export = self.suite.folder / "all.jsonl"
        self.assertRaisesRegex(ChildProcessError, "broke off|status 500", self.notes.app.run, "export", export)
        self.assertFalse(export.exists())
        self.assertLessEqual({path.name for path in self.suite.folder.glob("all.jsonl.assets/*")}, {"partial"})


class InFolder(Downloads, unittest.TestCase):
    sizes = (SMALL, MEDIUM, LARGE)

    def setUp(self):
        self.suite = self.enterContext(FaultySuite())
        self.notes = Notes(self.suite)

    def replace_object(self, content):
        [path] = [path for path in self.suite.blob_files() if path.stat().st_size == len(content)]
        with path.open("r+b") as file:
            file.write(content)

    def test_a_copy_stores_nothing_of_a_damaged_asset(self):
        app, key = self.notes.app, self.suite.folder / "key.pem"
        subprocess.run(["openssl", "ecparam", "-name", "prime256v1", "-genkey", "-noout", "-out", key], check=True)
        public = self.suite.folder / "public.pem"
        subprocess.run(["openssl", "pkey", "-in", key, "-pubout", "-out", public], check=True)
        (self.suite.folder / "tune").write_bytes(LARGE)
        app.run("record", "save", "Tune", "tune", "--asset", f"file={self.suite.folder}/tune")
        self.replace_object(flipped(LARGE, len(LARGE) - 1))
        source = ["--from", self.suite.url, "--from-container", app.container, "--type", "Tune"]
        signing = ["--key-id", app.run("key", "add", public), "--private-key-file", key]
        target = Notes(self.suite).app
        with self.assertRaisesRegex(ChildProcessError, "broke off"):
            target.run("copy", *source, *signing, "--state", self.suite.folder / "state")
        self.assertRaisesRegex(ChildProcessError, "exited with 3", target.run, "record", "get", "tune")

    def test_a_gateway_that_resumes_from_another_replica_passes_on_no_damage(self):
        content = LARGE + MEDIUM
        path, host = self.store(content), loopback_prefix() + "1"
        urls = {
            name: at["url"]
            for name, at in json.loads((self.suite.data / "server.json").read_text())["services"].items()
        }
        # Two addresses of one service stand for two replicas on one store.
        urls["assets"] += "," + urls["assets"]
        peers = [f"--{name}-url={url}" for name, url in urls.items() if name != "gateway"]
        place = ["--data", str(self.suite.data), "--listen", f"{host}:8470", "--drain-delay", "0"]
        gateway = Process([str(executables() / "virga-gateway"), *place, *peers], {}, self.suite.folder / "gateway")
        self.addCleanup(gateway.stop)
        wait_until("it listens", lambda: gateway.require_running() or "listening" in gateway.log.read_text())
        # Further in than a service reads before it replies, with more to come than it checks in advance.
        self.replace_object(flipped(content, 2 << 20))
        self.suite.host, self.suite.port = host, 8470
        self.assert_withheld(path, content)
        self.assertGreater(len(self.suite.logged("an asset is damaged")), 1)


class InBucket(Downloads, unittest.TestCase):
    def setUp(self):
        self.bucket = self.enterContext(Bucket(Keys("id", "secret")))
        self.suite = self.enterContext(FaultySuite(*self.bucket.flags()))
        self.notes = Notes(self.suite)

    def replace_object(self, content):
        [key] = [key for key, old in self.bucket.objects.items() if len(old) == len(content)]
        self.bucket.objects[key] = content
