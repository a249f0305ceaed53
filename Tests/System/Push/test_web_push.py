"""Web Push, as far as a stand-in for a browser's push service can show."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

from bucket import Bucket, Keys
from postgres_server import postgres_url
from processes import wait_until
from push_case import ALERT, PushCase
from push_receiver import Answer
from suite import App, Refusal, Suite
from web_push import PushService, base64url


def names(pushes):
    return [push.payload["ck"]["qry"]["rid"] for push in pushes]


class WebPushTests(PushCase):
    def test_a_push_arrives_with_no_setup(self):
        with ThreadPoolExecutor(8) as pool:
            keys = set(pool.map(lambda _: self.device("webpush/key")["publicKey"], range(8)))
        browser = self.add_browser()
        self.subscribe(ALERT | {"title": "Nötes", "desiredKeys": ["text"]})
        self.save("a", "b", "c", text="héllo")

        pushes = browser.wait_for(3)

        self.assertEqual(keys, {browser.server_key})
        self.assertEqual(names(pushes), ["a", "b", "c"])
        self.assertEqual(pushes[0].payload["aps"], {"alert": {"body": "A new note", "title": "Nötes"}})
        self.assertEqual(pushes[0].payload["ck"]["qry"]["af"], {"text": "héllo"})
        self.assertNotIn("topic", pushes[0].headers)
        self.assertIn(browser.server_key, self.keys("webpush", "list"))
        self.assertNotIn(b"PRIVATE KEY", self.stored_bytes())

    def test_an_administrator_sees_the_device_and_tests_it_but_not_its_endpoint(self):
        browser = self.add_browser()
        [device] = json.loads(self.app.run("device", "list", "--user", "ann", "--json"))["devices"]
        self.app.run("device", "test", str(device["device"]))

        self.assertEqual(browser.wait_for()[0].payload["aps"], {"alert": "This is a test push."})
        self.await_outcomes("sent")
        self.assertEqual((device["channel"], device["pushService"]), ("webpush", self.service.url.split("//")[1]))
        shown = json.dumps([device, self.listed("deliveries")]) + self.suite.output
        for secret in [browser.endpoint.split("/")[-1], base64url(browser.auth)]:
            self.assertNotIn(secret, shown)
        with self.assertRaisesRegex(ChildProcessError, "There is no device"):
            App(self.suite).run("device", "test", str(device["device"]))

    def test_a_silent_push_is_skipped_and_a_long_one_shortened(self):
        browser = self.add_browser()
        self.subscribe(None, name="silent")
        self.subscribe(ALERT | {"title": "é" * 2000})
        self.save("a")

        self.await_outcomes("skipped NoAlert", "sent")
        [push] = browser.accepted
        self.assertEqual((push.payload["aps"], push.payload["ck"]["p"]), ({"alert": {"body": "A new note"}}, 1))

    def test_each_answer_has_its_effect(self):
        browser, other = self.add_browser(), self.service.subscribe("")
        self.subscribe()
        moved = Answer(307, b"secret", {"Location": other.endpoint})
        browser.script = [Answer(429, headers={"Retry-After": "2"}), Answer(201), Answer(413), moved, Answer(410)]
        self.save("a", "b", "c", "d", "e")

        self.await_outcomes("sent", "failed Status 413", "failed Status 307", "failed Status 410", "skipped Status 410")
        self.assertGreater(browser.asked_at[1] - browser.asked_at[0], 1.9)
        self.assertEqual([device["reachable"] for device in self.listed("devices")], [False])
        self.device("webpush/register", browser.json())
        self.save("f")
        self.assertEqual(names(browser.wait_for()), ["f"])

    def test_a_refused_topic_is_left_out(self):
        browser = self.add_browser()
        self.subscribe(ALERT | {"collapseIDKey": "all notes"})
        browser.script = [Answer(400)]
        self.save("a", "b")

        first, second = browser.wait_for(2)

        self.assertEqual(("topic" in first.headers, len(second.headers["topic"])), (False, 32))
        self.assertEqual(first.payload["tag"], second.payload["tag"])

    def test_pushes_end_with_the_session_and_never_pass_to_the_next_user(self):
        bob = self.app.user("bob")
        shared, signed_out, removed = self.add_browser(), self.add_browser(self.app.user("ann")), self.add_browser()
        second_session = self.app.user("ann")
        self.device("webpush/register", signed_out.json(), second_session)
        for browser in [shared, signed_out, removed]:
            browser.script = [Answer(503, headers={"Retry-After": "600"})]
        self.subscribe()
        self.save("for ann")
        self.await_outcomes(*["retrying Status 503"] * 3)

        self.device("webpush/unregister", {"endpoint": shared.endpoint}, bob)
        self.assertEqual(len(self.listed("devices")), 3)
        self.device("webpush/register", shared.json(), bob)
        self.device("webpush/unregister", {"endpoint": removed.endpoint})
        self.app.account("signout", {}, second_session)
        self.subscribe(token=bob, name="bob's")
        self.save("for both")

        self.await_outcomes("sent")
        self.assertEqual([push.payload["ck"]["qry"]["sid"] for push in shared.accepted], ["bob's"])
        self.assertEqual((len(self.listed("devices")), signed_out.accepted, removed.accepted), (1, [], []))

    def test_a_service_that_stalls_delays_no_other(self):
        stalling, release = self.enterContext(PushService(self.authority.server_context)), threading.Event()
        self.addCleanup(release.set)
        stalled = []
        for name in ["x", "y", "z"]:
            token = self.app.user(name)
            self.subscribe(token=token)
            stalled += [self.add_browser(token, stalling) for _ in range(40)]
        for browser in stalled:
            browser.script = [Answer(201, after=release)]
        browser = self.add_browser()
        self.subscribe()
        self.save("a", "b")

        self.assertEqual(names(browser.wait_for(2)), ["a", "b"])
        stalled.append(self.add_browser(service=stalling))
        self.app.run("device", "test", str(self.listed("devices")[-1]["device"]))
        wait_until("its push is put off", lambda: "reason" in self.listed("deliveries")[-1], 60)
        # Had either waited for a free place, a request would have had to time out.
        reasons = {row.get("reason") for row in self.listed("deliveries")}
        self.assertEqual(reasons - {None}, {"The push service is not answering"})
        # Another container's push is not put off, even at that service.
        self.setUp()
        self.add_browser(service=stalling)
        self.subscribe()
        self.save("c")
        self.await_outcomes("sent")
        release.set()
        wait_until("all are sent", lambda: all(browser.accepted for browser in stalled), 60)

    def test_a_container_with_much_to_match_delays_no_other(self):
        busy, browser = self.app, self.add_browser()
        # No index helps with these, so each of the notes is tried against each of them.
        unwanted = {"fieldName": "text", "comparator": "NOT_EQUALS", "fieldValue": {"value": ""}}
        query = {
            "subscriptionType": "query",
            "firesOn": ["create"],
            "query": {"recordType": "Note", "filterBy": [unwanted]},
        }
        for batch in range(3):
            ids = [f"{batch}-{number}" for number in range(1000)]
            operations = [{"operationType": "create", "subscription": query | {"subscriptionID": name}} for name in ids]
            self.app.database("public/subscriptions/modify", {"operations": operations}, self.ann)
        self.save(*map(str, range(1000)))
        self.save("last", text="matches")

        self.setUp()
        other = self.add_browser()
        self.subscribe()
        self.save("a")
        self.assertEqual(names(other.wait_for()), ["a"])
        self.app = busy
        self.assertEqual((self.listed("deliveries"), browser.accepted), ([], []))
        reset = f"/virga/1/admin/containers/{busy.container}/reset"
        response, _ = self.suite.fetch("POST", reset, "{}", Authorization=f"Bearer {self.suite.admin_token}")
        self.assertEqual(response.status, 200)

    def test_a_user_at_the_limit_loses_the_browser_that_registered_longest_ago(self):
        first, *_ = [self.add_browser() for _ in range(50)]
        before = [device["device"] for device in self.listed("devices")]
        self.device("webpush/register", first.json())
        self.add_browser()

        self.assertEqual([device["device"] for device in self.listed("devices")][:-1], before[:1] + before[2:])

    def test_a_bad_subscription_is_refused_without_being_repeated(self):
        good = self.service.subscribe("").json()
        keys, secret = good["keys"], good["endpoint"].split("/")[-1]
        for change, reason in [
            ({"endpoint": "file:///" + secret}, "expected an https:// URL"),
            ({"endpoint": good["endpoint"] + "x" * 2048}, "at most 2048"),
            ({"endpoint": good["endpoint"].replace("//", "//ann:pw@")}, "user name"),
            ({"keys": keys | {"p256dh": base64url(b"\4" + b"\1" * 64)}}, "P-256 public key.*keys.p256dh"),
            ({"keys": keys | {"auth": "AAAA"}}, "16 bytes"),
            ({"keys": None}, "missing required field 'keys'"),
        ]:
            with self.subTest(reason), self.assertRaisesRegex(Refusal, "BAD_REQUEST.*" + reason) as caught:
                self.device("webpush/register", good | change)
            self.assertNotIn(secret, str(caught.exception))
        with self.assertRaisesRegex(Refusal, "AUTHENTICATION_REQUIRED"):
            self.app.call("/virga/1/device", "webpush/register", good)
        self.assertEqual(self.listed("devices"), [])

    def test_a_removed_key_gives_way_to_a_new_one(self):
        old = self.add_browser()
        self.keys("webpush", "remove", "--yes")
        new = self.add_browser()
        self.subscribe()
        self.save("a")

        self.await_outcomes("failed Status 403", "sent")
        self.assertNotEqual(old.server_key, new.server_key)

    def test_loopback_is_closed_unless_the_operator_allows_it(self):
        self.app = App(self.enterContext(Suite("--ca-file", self.authority.file)))
        self.ann = self.app.user("ann")
        browser = self.service.subscribe(self.device("webpush/key")["publicKey"])
        with self.assertRaisesRegex(Refusal, "not public"):
            self.device("webpush/register", browser.json())
        with self.assertRaisesRegex(ChildProcessError, "token_uri leads to an address that is not public"):
            self.set_account()

        self.device(
            "webpush/register", browser.json() | {"endpoint": browser.endpoint.replace("127.0.0.1", "localhost")}
        )
        self.app.run("device", "test", str(self.listed("devices")[0]["device"]))

        self.await_outcomes(
            "failed The endpoint leads to an address that is not public, and that --allow-endpoints does not list"
        )

    def test_the_keys_outlast_a_backup_a_renewal_and_a_move(self):
        old = self.enterContext(Suite(*self.flags()))
        self.app = App(old)
        self.ann = self.app.user("ann")
        key = self.device("webpush/key")["publicKey"]
        self.set_account()
        old.run("backup", old.folder / "backup")
        storage = ["--database-url", self.enterContext(postgres_url())]
        storage += self.enterContext(Bucket(Keys("id", "secret"))).flags()
        contact = ["--webpush-contact", "mailto:ops@example.org"]
        new = Suite(*self.flags(), *storage, *contact, data=old.folder / "restored")
        new.data = old.folder / "restored"
        new.run("restore", old.folder / "backup")
        new.run("renew")
        new.run("move", *storage)
        self.app.suite = self.enterContext(new)
        self.ann = self.app.user("ann")
        browser, (_, phone) = self.add_browser(), self.add_phone()

        for device in self.listed("devices"):
            self.app.run("device", "test", str(device["device"]))

        self.assertEqual((browser.server_key, browser.wait_for()[0].contact), (key, "mailto:ops@example.org"))
        self.assertEqual(len(phone.wait_for()), 1)
