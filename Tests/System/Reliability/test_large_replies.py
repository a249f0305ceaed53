"""A reply of many megabytes is written in pieces, and says what a small one would."""

import http.client
import json

from faults import creation
from limit_case import MIB, LimitTest

ZONE = {"zoneID": {"zoneName": "large"}}
TEXTS = {f"n{number}": f'{number}"\1é' + "x" * (3 * MIB) for number in range(3)}


def texts(records):
    return {record["recordName"]: record["fields"]["text"]["value"] for record in records}


class LargeReplies(LimitTest):
    def setUp(self):
        super().setUp()
        self.notes.call("zones/modify", {"operations": [{"operationType": "create", "zone": ZONE}]})
        operations = [creation(name, text=text) for name, text in TEXTS.items()]
        self.saved = self.notes.call("records/modify", ZONE | {"operations": operations})

    def begin(self, operation, body, **options):
        response = self.enterContext(
            http.client.HTTPResponse(self.connect(self.notes.request(operation, body), **options))
        )
        response.begin()
        self.assertEqual((response.status, response.getheader("Transfer-Encoding")), (200, "chunked"))
        return response

    def streamed(self, operation, body):
        return json.loads(self.begin(operation, body).read())

    def test_saves_queries_and_feeds(self):
        self.assertTrue(texts(self.saved["records"]) == TEXTS)

        page = self.streamed("records/query", ZONE | {"query": {"recordType": "Note"}, "resultsLimit": 2})
        rest = self.streamed(
            "records/query",
            ZONE | {"query": {"recordType": "Note"}, "continuationMarker": page["continuationMarker"]},
        )
        self.assertTrue(texts(page["records"] + rest["records"]) == TEXTS)

        missing = {"zoneID": {"zoneName": "missing"}}
        first, failed, second, postponed = self.streamed("changes/zone", {"zones": [ZONE, missing, ZONE, ZONE]})[
            "zones"
        ]
        self.assertTrue(texts(first["records"]) == texts(second["records"]) == TEXTS)
        self.assertEqual((first["syncToken"], first["moreComing"]), (self.saved["syncToken"], False))
        self.assertEqual((failed["serverErrorCode"], "records" in failed), ("ZONE_NOT_FOUND", False))
        self.assertEqual((postponed["records"], postponed["moreComing"]), ([], True))

        self.assertTrue(texts(self.streamed("records/changes", ZONE)["records"]) == TEXTS)

    def test_a_lookup_of_several_parts_keeps_its_order_and_each_entrys_keys(self):
        entries = [{"recordName": name} for name in [*TEXTS, "missing"] * 5]
        entries[-2]["desiredKeys"] = []

        records = self.streamed("records/lookup", ZONE | {"records": entries})["records"]

        self.assertEqual([record["recordName"] for record in records], [entry["recordName"] for entry in entries])
        self.assertEqual([record.get("serverErrorCode") for record in records], [None, None, None, "NOT_FOUND"] * 5)
        self.assertTrue(texts(records[12:15]) == TEXTS)
        self.assertEqual(records[-2]["fields"], {})

    def test_a_lookup_that_fails_part_way_gives_an_error_for_each_remaining_name(self):
        response = self.begin("records/lookup", ZONE | {"records": [{"recordName": "n0"}] * 20}, buffer_bytes=4096)
        self.notes.call("zones/modify", {"operations": [{"operationType": "delete", "zone": ZONE}]})

        records = json.loads(response.read())["records"]

        self.assertEqual([record.get("serverErrorCode") for record in records], [None] * 6 + ["ZONE_NOT_FOUND"] * 14)
