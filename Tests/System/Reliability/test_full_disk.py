"""A full disk takes deletes, and what they free goes back to the file system."""

import shutil
import sqlite3
import unittest
from contextlib import closing

from faults import FaultySuite, Notes, creation, require_mounts
from processes import Process, executables, wait_until
from suite import Refusal

TEXT = "x" * 200_000
ZONE = {"zoneName": "Attic"}


def store_of(suite):
    return suite.data / "records/records.sqlite"


def delete(notes, names, **where):
    operations = [{"operationType": "forceDelete", "record": {"recordName": name}} for name in names]
    results = notes.call("records/modify", {"operations": operations} | where)["records"]
    return [record.get("deleted") for record in results]


def make_unshrinkable(suite):
    """As format version 1 made its stores."""
    suite.stop()
    store_of(suite).with_name("reserve").unlink()
    with closing(sqlite3.connect(store_of(suite))) as store:
        store.executescript("PRAGMA auto_vacuum = NONE; VACUUM")


class FullDisk(unittest.TestCase):
    def setUp(self):
        require_mounts()
        self.suite = self.enterContext(FaultySuite("--receipt-lifetime", "2", disk_megabytes=32))
        self.notes = Notes(self.suite)

    def fill_with(self, save):
        """Returns the names that were saved before the disk was full."""
        for number in range(200):
            try:
                save(f"note{number}")
            except Refusal as refusal:
                self.assertIn("disk is full", refusal.reply["reason"])
                return [f"note{saved}" for saved in range(number)]
        self.fail("the disk never filled")

    def save_note(self, name):
        self.notes.save(name, text=TEXT)

    def save_in_zone(self, name):
        self.notes.call("records/modify", {"zoneID": ZONE, "operations": [creation(name, text=TEXT)]})

    def change_zone(self, kind):
        [zone] = self.notes.call("zones/modify", {"operations": [{"operationType": kind, "zone": {"zoneID": ZONE}}]})[
            "zones"
        ]
        self.assertNotIn("serverErrorCode", zone)

    def assert_space_returns(self, store_bytes=1 << 20):
        wait_until("the store has shrunk", lambda: store_of(self.suite).stat().st_size < store_bytes, 60)
        wait_until("the disk has room", lambda: shutil.disk_usage(self.suite.data).free > 4 << 20, 60)

    def follow_deletions(self):
        """So that a deletion writes its record to the outbox."""
        subscription = {"subscriptionType": "query", "query": {"recordType": "Note"}, "firesOn": ["delete"]}
        self.notes.save("kept", text="before")
        self.notes.call(
            "subscriptions/modify", {"operations": [{"operationType": "create", "subscription": subscription}]}
        )
        self.notes.courier_url()

    def test_an_atomic_deletion_that_outgrows_the_reserve_is_refused(self):
        self.change_zone("create")
        self.follow_deletions()
        names = self.fill_with(self.save_in_zone)
        with self.suite.full_disk():
            self.assertRaisesRegex(Refusal, "delete less at once", delete, self.notes, names, zoneID=ZONE)
            self.assertEqual(set(delete(self.notes, names[:20], zoneID=ZONE)), {True})

    def test_records_are_deleted_from_a_disk_that_they_filled(self):
        self.follow_deletions()
        names = self.fill_with(self.save_note)
        self.assertGreater(len(names), 50)
        with self.suite.full_disk():
            for start in range(0, len(names), 20):
                self.assertEqual(set(delete(self.notes, names[start : start + 20])), {True})
            self.assert_space_returns()
            self.save_note("after")
        self.assertEqual(self.notes.names(), {"kept", "after"})
        self.suite.run("check")

    def test_a_zone_is_deleted(self):
        self.change_zone("create")
        self.fill_with(self.save_in_zone)
        with self.suite.full_disk():
            self.change_zone("delete")
            self.assert_space_returns()
        self.suite.run("check")

    def test_development_is_reset_and_a_container_deleted(self):
        self.notes.save("photo", file=self.notes.upload(TEXT.encode()))
        for command in [["schema", "reset", "--container"], ["container", "delete"]]:
            self.fill_with(self.save_note)
            with self.suite.full_disk():
                self.suite.run(*command, self.notes.app.container, "--yes")
                self.assert_space_returns()
            self.notes = Notes(self.suite)
        self.suite.run("check")

    def test_an_account_is_deleted_by_a_server_that_started_on_the_full_disk(self):
        self.fill_with(self.save_note)
        self.suite.stop()
        with self.suite.full_disk():
            self.suite.start()
            user = f"/virga/1/admin/containers/{self.notes.app.container}/development/users/ann"
            response, reply = self.suite.fetch("DELETE", user, Authorization=f"Bearer {self.suite.admin_token}")
            self.assertEqual(response.status, 200, reply)
            self.assert_space_returns()
        self.suite.run("check")

    def test_blobs_are_collected(self):
        names = self.fill_with(lambda name: self.notes.save(name, file=self.notes.upload(name.encode() * 200_000)))
        with self.suite.full_disk():
            self.assertEqual(set(delete(self.notes, names)), {True})
            wait_until("the files are gone", lambda: not self.suite.blob_files(), 60)
            self.notes.save("after", file=self.notes.upload(bytes(4 << 20)))

    def test_saves_cannot_use_up_the_space_for_deletes(self):
        self.save_note("kept")
        with self.suite.full_disk():
            for _ in range(3):
                names = self.fill_with(self.save_note)
                for number in range(20):
                    self.assertRaisesRegex(Refusal, "disk is full", self.notes.save, f"more{number}", text=TEXT * 4)
                self.assertEqual(set(delete(self.notes, [*names, "kept"])), {True})

    def test_an_upload_does_not_take_space_that_a_delete_has_borrowed(self):
        with self.suite.frozen("subscriptions"):
            (self.suite.data / "subscriptions/reserve").write_bytes(b"")
            self.assertRaisesRegex(Refusal, "disk is full", self.notes.upload, b"small")

    def test_an_older_store_with_no_room_for_a_rebuild_takes_deletes_and_shrinks_at_the_next_start(self):
        names = [f"note{number}" for number in range(20)]
        for name in names:
            self.save_note(name)
        make_unshrinkable(self.suite)
        with self.suite.full_disk(bytes_left=2 << 20):
            self.suite.start()
            self.assertTrue(self.suite.logged("a store cannot return free space yet"))
            self.fill_with(lambda name: self.save_note("new-" + name))
            for name in self.notes.names():
                self.assertEqual(delete(self.notes, [name]), [True])
            with closing(sqlite3.connect(store_of(self.suite))) as store:
                wait_until("the outbox is empty", lambda: not store.execute("SELECT 1 FROM outbox").fetchall(), 60)
            self.suite.stop()
            self.suite.start()
            self.assert_space_returns()


class FreedSpace(unittest.TestCase):
    def setUp(self):
        self.suite = self.enterContext(FaultySuite())
        self.notes = Notes(self.suite)
        for number in range(20):
            self.notes.save(f"note{number}", text=TEXT)

    def test_an_older_store_is_rebuilt_at_the_start_and_then_shrinks(self):
        make_unshrinkable(self.suite)
        self.suite.start()
        self.assertGreater(store_of(self.suite).stat().st_size, 4_000_000)
        delete(self.notes, [f"note{number}" for number in range(1, 20)])
        wait_until("the store has shrunk", lambda: store_of(self.suite).stat().st_size < 1 << 20, 60)
        self.assertEqual(self.notes.field("note0", "text"), TEXT)
        self.suite.run("check")

    def test_a_backup_of_an_older_store_has_no_free_pages(self):
        make_unshrinkable(self.suite)
        with closing(sqlite3.connect(store_of(self.suite))) as store:
            store.executescript("CREATE TABLE waste AS SELECT zeroblob(9000000); DROP TABLE waste")
        self.suite.run("backup", self.suite.folder / "backup")
        self.suite.data = self.suite.folder / "restored"
        self.suite.run("restore", self.suite.folder / "backup")
        self.assertLess(store_of(self.suite).stat().st_size, 6_000_000)
        self.suite.start()
        self.notes.token = self.notes.app.user("ann")
        self.assertEqual(len(self.notes.names()), 20)

    def test_a_second_writer_of_a_store_is_refused(self):
        command = [executables() / "virga-records", "--data", self.suite.data, "--listen", f"{self.suite.host}:0"]
        second = Process([str(word) for word in command], {}, self.suite.folder / "second")
        self.assertEqual(second.wait(), 2)
        self.assertIn("another service is writing", second.log.read_text())
