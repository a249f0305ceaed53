"""Virga with its defaults, called through the gateway as a signed-in user."""

import copy
import time
from collections.abc import Iterable, Sequence
from typing import Any, Self

from measuring import Request, Server
from orders import LOCATION, RANGE, TIMES, Order
from postgres_server import Postgres
from processes import wait_until
from suite import Suite
from whistles import Whistle, batches

CONTAINER = "iCloud.org.example.Whistles"
NEWEST_FIRST = [{"systemFieldName": "createdTimestamp", "ascending": False}]


def create(record_type: str, name: str | None, **values: object) -> dict[str, object]:
    fields = {key: {"value": value} for key, value in values.items()}
    record = {"recordType": record_type, "fields": fields} | ({"recordName": name} if name else {})
    return {"operationType": "create", "record": record}


def where(field: str, comparator: str, value: object) -> list[dict[str, object]]:
    return [{"fieldName": field, "comparator": comparator, "fieldValue": {"value": value}}]


def create_order(order: Order, name: str | None) -> dict[str, object]:
    fields = {
        key: {"value": value} | ({"type": "TIMESTAMP"} if key in TIMES else {}) for key, value in order.values.items()
    }
    record = {"recordType": "Orders", "fields": fields} | ({"recordName": name} if name else {})
    return {"operationType": "create", "record": record}


def subscribe(record_type: str, filters: Sequence[object] = ()) -> dict[str, object]:
    query = {"recordType": record_type, "filterBy": filters}
    return {"operationType": "create", "subscription": {"subscriptionType": "query", "query": query}}


class Virga(Server):
    def __init__(self, name: str, suite: Suite, postgres: Postgres | None):
        self.name = f"{name} on PostgreSQL" if postgres else name
        super().__init__(suite.process, suite.port, "/readyz", suite.host)
        if postgres:
            self.measured.append(postgres.pid)
        self.admin_header = {"Authorization": f"Bearer {suite.admin_token}"}
        self.postgres = postgres
        self.record_store = None if postgres else suite.data / "records/records.sqlite"
        self.container = CONTAINER
        self.user = self.sign_in("ann")

    def in_container(self, container: str) -> Self:
        other = copy.copy(self)
        other.container = container
        other.user = other.sign_in("ann")
        return other

    def administer(self, method: str, path: str, body: object = None) -> Any:
        request = Request(method, f"/virga/1/admin/containers/{self.container}/development/{path}", body)
        return self.call(request, self.admin_header)

    def sign_in(self, user: str) -> str:
        credentials = self.administer("POST", "credentials", {"user": user})
        return f"ckAPIToken={credentials['apiToken']}&ckWebAuthToken={credentials['webAuthToken']}"

    def request(
        self, operation: str, body: dict[str, Any], zone: str | None = None, user: str | None = None
    ) -> Request:
        """To the public database, or to a zone of the private one."""
        if zone:
            return self.database_request(f"private/{operation}", body | {"zoneID": {"zoneName": zone}}, user)
        return self.database_request(f"public/{operation}", body, user)

    def database_request(self, path: str, body: dict[str, Any], user: str | None = None) -> Request:
        return Request("POST", f"/database/1/{self.container}/development/{path}?{user or self.user}", body)

    def new_event_stream(self, user: str | None = None) -> str:
        """Registers a device, and returns the path that it listens at."""
        path = f"/device/1/{self.container}/development/tokens/create?{user or self.user}"
        return str(self.call(Request("POST", path, {"events": True}))["eventsURL"]).removeprefix(self.url)

    def create_zone(self, zone: str) -> None:
        operation = {"operationType": "create", "zone": {"zoneID": {"zoneName": zone}}}
        self.call(self.request("zones/modify", {"operations": [operation]}, zone))

    def apply(self, operations: Iterable[Sequence[object]], zone: str | None = None) -> float:
        """Sends batches one after another, and returns the seconds spent waiting for replies."""
        seconds = 0.0
        for batch in operations:
            request = self.request("records/modify", {"operations": batch, "desiredKeys": []}, zone).encoded()
            start = time.perf_counter()
            self.check(request)
            seconds += time.perf_counter() - start
        return seconds

    def wait_for_indexes(self) -> None:
        def are_ready() -> bool:
            return all(index["ready"] for index in self.administer("GET", "indexes")["indexes"])

        wait_until("the indexes are built", are_ready, seconds=900, pause=0.5)

    # What the comparison asks of each system.

    def prepare(self, query: Request) -> None:
        """A query's first run has its index built, and may be refused meanwhile, so it must come before any timing."""
        self.send(query)
        self.settle()
        self.wait_for_indexes()
        self.check(query)

    def store(self, whistles: Sequence[Whistle]) -> float:
        return self.apply(
            [create("Whistles", each.name, genre=each.genre, comments=each.comments) for each in batch]
            for batch in batches(whistles)
        )

    def lookup(self, name: str) -> Request:
        return self.request("records/lookup", {"records": [{"recordName": name}]})

    def newest(self, genre: str, zone: str | None = None, **options: object) -> Request:
        query = {"recordType": "Whistles", "filterBy": where("genre", "EQUALS", genre), "sortBy": NEWEST_FIRST}
        return self.request("records/query", {"query": query, "resultsLimit": 50} | options, zone)

    def save(self, whistle: Whistle, zone: str | None = None) -> Request:
        operation = create("Whistles", None, genre=whistle.genre, comments=whistle.comments)
        return self.request("records/modify", {"operations": [operation]}, zone)

    def read(self, reply: Any) -> list[Whistle]:
        return [
            Whistle(record["recordName"], *(record["fields"][key]["value"] for key in ("genre", "comments")))
            for record in reply["records"]
        ]

    def saved_name(self, reply: Any) -> str:
        return str(reply["records"][0]["recordName"])

    def store_orders(self, orders: Sequence[Order]) -> None:
        self.apply([create_order(each, each.name) for each in batch] for batch in batches(orders))

    def order_lookup(self, name: str) -> Request:
        return self.lookup(name)

    def order_range(self, least: int) -> Request:
        filters = where("total", "GREATER_THAN_OR_EQUALS", least) + where("total", "LESS_THAN", least + RANGE)
        query = {"recordType": "Orders", "filterBy": filters, "sortBy": [{"fieldName": "total"}]}
        return self.request("records/query", {"query": query, "resultsLimit": 50})

    def order_save(self, order: Order) -> Request:
        return self.request("records/modify", {"operations": [create_order(order, None)]})

    def read_orders(self, reply: Any) -> list[Order]:
        def read(record: Any) -> Order:
            values = {key: field["value"] for key, field in record["fields"].items()}
            place = {key: values[LOCATION][key] for key in ("latitude", "longitude")}
            return Order(record["recordName"], values | {LOCATION: place})

        return [read(record) for record in reply["records"]]
