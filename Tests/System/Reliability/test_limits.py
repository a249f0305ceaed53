"""Requests past a limit are refused, as are those whose end is in doubt, and connections past their limit."""

import json
from contextlib import suppress

from faults import creation, raw_request, slow
from limit_case import MIB, LimitTest, read_reply, read_to_end
from load import Load
from processes import wait_until
from suite import Refusal

NEXT_REQUEST = b"GET /healthz HTTP/1.1\r\nHost: virga\r\n\r\n"
LARGE_TEXT = "x" * (4 * MIB - 1000)


def lookup(*names):
    return {"records": [{"recordName": name} for name in names]}


def query(**parts):
    return {"query": {"recordType": "Note", **parts}}


def condition(comparator="EQUALS", value=1):
    return {"fieldName": "rank", "comparator": comparator, "fieldValue": {"value": value}}


def nested(levels):
    return {"or": [nested(levels - 1), condition()]} if levels else condition()


class SizeTest(LimitTest):
    def assert_refused(self, reason, request):
        status, reply = read_reply(self.connect(request, seconds=300))
        self.assertEqual((status, reply.get("serverErrorCode")), (400, "BAD_REQUEST"))
        self.assertIn(reason, reply["reason"])

    def assert_last_item_refused(self, reason, operation, items):
        for start in range(0, len(items), 1000):
            (results,) = self.notes.call(operation, {"operations": items[start : start + 1000]}).values()
        self.assertIn(reason, results[-1].get("reason", ""))


class Sizes(SizeTest):
    def test_a_request_past_a_limit_is_refused_and_writes_nothing(self):
        fields = {f"f{number}": 1 for number in range(501)}
        for reason, operation, body in [
            ("limit is 1000", "records/modify", {"operations": [creation(f"n{number}") for number in range(1001)]}),
            ("limit is 500", "records/modify", {"operations": [creation("wide", **fields)]}),
            ("1 to 255 characters", "records/modify", {"operations": [creation("n" * 256)]}),
            ("limit is 100", "records/query", query(filterBy=[condition()] * 101)),
            ("limit of 8", "records/query", query(filterBy=[nested(9)])),
            ("limit is 1000", "records/query", query(filterBy=[condition("IN", list(range(1001)))])),
            ("limit is 8", "records/query", query(sortBy=[{"fieldName": "rank"}] * 9)),
        ]:
            with self.subTest(reason):
                self.assert_refused(reason, self.notes.request(operation, body))

        target = self.notes.target("records/modify")
        self.assert_refused("deeper than 64", raw_request("POST", target, b"[" * MIB))
        self.assert_refused("limit of 16777216", raw_request("POST", target, b" " * (16 * MIB + 1)))
        chunked = f"POST {target} HTTP/1.1\r\nHost: virga\r\nTransfer-Encoding: chunked\r\n\r\n".encode()
        self.assert_refused("limit of 16777216", chunked + (b"100000\r\n" + b" " * MIB + b"\r\n") * 17 + b"0\r\n\r\n")
        self.assertRaisesRegex(Refusal, "limit is 4194304", self.notes.save, "large", text="x" * 4 * MIB)

        upload = raw_request("POST", self.notes.upload_url()).replace(b"Length: 0", b"Length: %d" % (6 << 30))
        self.assertRegex(read_to_end(self.connect(upload)), rb"^HTTP/1.1 413 ")
        headers = NEXT_REQUEST[:-2] + b"X-Filler: " + b"x" * 17_000 + b"\r\n\r\n"
        self.assertRegex(read_to_end(self.connect(headers)), rb"^HTTP/1.1 431 ")

        subscription = {"subscriptionType": "query", **query(), "notificationInfo": {"alertBody": "x" * 70_000}}
        creating = [{"operationType": "create", "subscription": subscription}]
        self.assert_last_item_refused("limit of 65536", "subscriptions/modify", creating)
        self.assertEqual((self.notes.names(), self.suite.blob_files()), ({"kept"}, []))

    def test_a_small_request_cannot_expand_without_limit(self):
        zeros = b"[" + b"0," * (8 * MIB - 2) + b"0]"
        self.assert_refused("limit of 2000000", raw_request("POST", self.notes.target("records/modify"), zeros))
        self.notes.save("large", text=LARGE_TEXT)
        self.assert_refused("limit of 268435456", self.notes.request("records/lookup", lookup(*["large"] * 1000)))

    def test_lookups_that_are_too_large_together_are_all_answered(self):
        self.notes.save("large", text=LARGE_TEXT)
        request = self.notes.request("records/lookup", lookup("large") | {"desiredKeys": []})
        replies = Load(self.suite, lambda _: request).closed_loop(connections=30, seconds=0)
        self.assertEqual([reply.json["records"][0]["recordName"] for reply in replies], ["large"] * 30)
        self.assertLess(self.suite.peak_megabytes("records"), 200)

    def test_saves_whose_replies_are_too_large_together_are_all_made(self):
        names = [f"large{number}" for number in range(5)]
        for name in names:
            self.notes.save(name, text=LARGE_TEXT)
        operations = [creation(name, rank=1) | {"operationType": "forceUpdate"} for name in names]
        request = self.notes.request("records/modify", {"operations": operations, "desiredKeys": []})
        # So that the gateway reads them in one turn, and sends them as one batch.
        with self.suite.frozen("gateway"):
            saves = [self.connect(request) for _ in range(3)]
        self.assertEqual([read_reply(save)[0] for save in saves], [200] * 3)


@slow
class CostlySizes(SizeTest):
    rlimits = (f"--data={2048 * MIB}", "--cpu=300")

    def test_a_user_has_only_so_many_zones_and_subscriptions(self):
        zones = [{"operationType": "create", "zone": {"zoneID": {"zoneName": f"z{n}"}}} for n in range(1002)]
        self.assert_last_item_refused("limit of 1000 zones", "zones/modify", zones)
        subscriptions = [
            {
                "operationType": "create",
                "subscription": {"subscriptionType": "query", **query()} | {"subscriptionID": f"s{n}"},
            }
            for n in range(10_001)
        ]
        self.assert_last_item_refused("limit of 10000 subscriptions", "subscriptions/modify", subscriptions)

    def test_a_user_has_only_so_many_large_subscriptions(self):
        def creating(name, size):
            subscription = {"subscriptionType": "query", **query(), "notificationInfo": {"alertBody": "x" * size}}
            return {"operationType": "create", "subscription": subscription | {"subscriptionID": name}}

        self.notes.call("subscriptions/modify", {"operations": [creating(f"a{n}", 60_000) for n in range(200)]})
        more = [creating(f"b{number}", 60_000) for number in range(81)] + [creating("small", 100)]
        results = self.notes.call("subscriptions/modify", {"operations": more})["subscriptions"]
        self.assertEqual([each["subscriptionID"] for each in results if "reason" in each], ["b80"])
        self.assertIn("limit of 4096", results[80]["reason"])

    def test_a_schema_has_only_so_many_types_and_a_share_so_many_participants(self):
        types = [{"operationType": "create", "record": {"recordType": f"T{number}"}} for number in range(999)]
        self.assert_last_item_refused("limit of 1000 record types", "records/modify", types)
        guests = [{"userIdentity": {"lookupInfo": {"emailAddress": f"{n}@example.org"}}} for n in range(101)]
        share = {"operationType": "create", "record": {"recordType": "cloudkit.share", "participants": guests}}
        self.assert_refused("limit is 100", self.notes.request("records/modify", {"operations": [share]}))

    def test_an_aggregate_has_only_so_many_groups(self):
        for start in range(0, 11_000, 1000):
            operations = [creation(f"n{rank}", rank=rank) for rank in range(start, start + 1000)]
            self.notes.call("records/modify", {"operations": operations})
        request = self.notes.request("records/aggregate", query() | {"groupBy": ["rank"]})
        self.assert_refused("limit of 10000 groups", request.replace(b"/database/1", b"/virga/1/database"))

    def test_small_changes_to_many_large_records_are_refused_and_undone(self):
        names = [f"large{number}" for number in range(70)]
        for name in names:
            self.notes.save(name, text=LARGE_TEXT, rank=1)
        for kind in ["forceUpdate", "create"]:
            operations = [creation(name, rank=2) | {"operationType": kind} for name in names]
            self.assert_refused("limit of 67108864", self.notes.request("records/modify", {"operations": operations}))
        self.assertEqual(self.notes.field(names[0], "rank"), 1)

    def test_many_large_pages_at_once_are_served_or_shed(self):
        zone = {"zoneID": {"zoneName": "large"}}
        self.notes.call("zones/modify", {"operations": [{"operationType": "create", "zone": zone}]})
        for number in range(4):
            self.notes.call("records/modify", zone | {"operations": [creation(f"n{number}", text=LARGE_TEXT)]})
        request = self.notes.request("changes/zone", {"zones": [zone], "desiredKeys": []})
        for reply in Load(self.suite, lambda _: request).closed_loop(connections=200, seconds=0):
            if reply.status != 200:
                self.assert_shed(reply.status, reply.json)
        self.assertLess(max(map(self.suite.peak_megabytes, ["records", "gateway"])), 1024)

    def test_the_longest_lists_are_saved_or_refused_by_item(self):
        self.notes.save("long", ranks=[0] * 500_000)
        self.assertRaisesRegex(Refusal, "limit is 4194304", self.notes.save, "longest", ranks=[0] * 1_999_000)


class Framing(LimitTest):
    def save_request(self, name, headers, chunked=False, version="1.1"):
        """`headers` are lines, in which `{length}` stands for the body's."""
        body = json.dumps({"operations": [creation(name)]})
        if chunked:
            body = f"{len(body):x}\r\n{body}\r\n0\r\n\r\n"
        first = f"POST {self.notes.target('records/modify')} HTTP/{version}"
        lines = [first, "Host: virga", *(line.format(length=len(body)) for line in headers), "", body]
        return "\r\n".join(lines).encode()

    def test_an_ambiguous_request_is_refused_and_nothing_after_it_is_read(self):
        length, chunked = "Content-Length: {length}", "Transfer-Encoding: chunked"
        for headers, options in [
            ([length, chunked], {"chunked": True}),
            ([length, "Content-Length: 0"], {}),
            (["Content-Length: 0", length], {}),
            (["Content-Length: {length}, 0"], {}),
            (["Content-Length: +{length}"], {}),
            (["Content-Length: -1"], {}),
            (["Content-Length : {length}"], {}),
            ([length, "Transfer-Encoding : chunked"], {}),
            (["Transfer-Encoding: gzip, chunked"], {"chunked": True}),
            (["Transfer-Encoding: identity"], {}),
            ([chunked, "Transfer-Encoding: identity"], {"chunked": True}),
            ([chunked, "Connection: keep-alive"], {"chunked": True, "version": "1.0"}),
        ]:
            with self.subTest(headers=headers, **options):
                reply = read_to_end(self.connect(self.save_request("refused", headers, **options) + NEXT_REQUEST))
                # libmicrohttpd 1.x refuses an unknown encoding itself, with 501.
                self.assertRegex(reply, rb"^HTTP/1\.[01] (400|501) ")
                self.assertNotIn(b" 200 OK", reply)
        self.assertEqual(self.notes.names(), {"kept"})

    def test_either_framing_alone_is_accepted(self):
        requests = self.save_request("counted", ["Content-Length: {length}"])
        requests += self.save_request("chunked", ["transfer-encoding: Chunked", "Connection: close"], chunked=True)
        self.assertEqual(read_to_end(self.connect(requests)).count(b"HTTP/1.1 200 OK"), 2)
        self.assertEqual(self.notes.names(), {"kept", "counted", "chunked"})

    def test_an_upload_in_small_chunks_waits_for_the_assets_service(self):
        """The gateway stops reading in the middle of a run of chunks."""
        chunks = [bytes([number % 256]) * 1000 for number in range(16_000)]
        head = raw_request("POST", self.notes.upload_url()).replace(b"Content-Length: 0", b"Transfer-Encoding: chunked")
        unsent = memoryview(b"".join(b"3e8\r\n" + chunk + b"\r\n" for chunk in chunks) + b"0\r\n\r\n")
        with self.suite.frozen("assets"), suppress(TimeoutError):
            connection = self.connect(head, seconds=0.3)
            while unsent:
                unsent = unsent[connection.send(unsent) :]
        connection.settimeout(30)
        connection.sendall(unsent)
        self.notes.save("chunked", file=read_reply(connection)[1]["singleFile"])
        self.assertTrue(self.notes.download("chunked") == b"".join(chunks))


class Connections(LimitTest):
    rlimits = (f"--nofile={256 + 64}",)

    def test_one_past_the_limit_is_refused_until_another_closes(self):
        held = [self.connect(b"") for _ in range(64)]
        response, reply = self.suite.fetch("GET", "/healthz")
        self.assertEqual((response.status, response.getheader("Retry-After")), (503, "1"))
        self.assertEqual(json.loads(reply)["reason"], "The server has too many connections")
        for connection in held:
            connection.close()
        wait_until("there is room", lambda: self.suite.fetch("GET", "/healthz")[0].status == 200, 30)
        self.assertEqual(self.notes.names(), {"kept"})

    def test_listeners_leave_room_for_other_requests(self):
        request = raw_request("GET", self.notes.courier_url().replace("/courier", "/events"))
        for _ in range(54):
            self.assertEqual(self.connect(request).recv(12), b"HTTP/1.1 200")
        self.assert_shed(*read_reply(self.connect(request)))
        self.notes.save("meanwhile")
