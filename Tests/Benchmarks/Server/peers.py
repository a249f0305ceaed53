"""PocketBase and CouchDB, each with a fitting index, and without authentication or request logs."""

import base64
import subprocess
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from measuring import Request, Server, running
from orders import DECIMALS, INTEGERS, LISTS, LOCATION, RANGE, TEXTS, TIMES, Order
from processes import free_port
from whistles import Whistle, batches

PASSWORD = "only-for-this-benchmark"
ORDER_FIELDS = (
    dict.fromkeys(TEXTS, "text")
    | dict.fromkeys(INTEGERS + DECIMALS + TIMES, "number")
    | dict.fromkeys([*LISTS, LOCATION], "json")
)


class PocketBase(Server):
    name = "PocketBase"
    RECORDS = "/api/collections/whistles/records"
    ORDERS = "/api/collections/orders/records"

    def __init__(self, executable: Path, folder: Path, stack: ExitStack):
        folder.mkdir()
        port, email, data = free_port(), "admin@example.org", f"--dir={folder}/data"
        subprocess.run([executable, "superuser", "upsert", email, PASSWORD, data], check=True, capture_output=True)
        command = [executable, "serve", f"--http=127.0.0.1:{port}", data, "--automigrate=false", "--dev=false"]
        super().__init__(stack.enter_context(running(command, folder)), port, "/api/health")
        sign_in = {"identity": email, "password": PASSWORD}
        admin = {
            "Authorization": self.call(Request("POST", "/api/collections/_superusers/auth-with-password", sign_in))[
                "token"
            ]
        }
        settings = {"logs": {"maxDays": 0}, "batch": {"enabled": True, "maxRequests": 1000, "timeout": 60}}
        self.call(Request("PATCH", "/api/settings", settings), admin)
        fields = [{"name": "genre", "type": "text"}, {"name": "comments", "type": "text"}]
        collection = {
            "name": "whistles",
            "type": "base",
            "fields": [*fields, {"name": "created", "type": "autodate", "onCreate": True}],
            "indexes": ["CREATE INDEX by_genre ON whistles (genre, created)"],
        }
        orders = {
            "name": "orders",
            "type": "base",
            "fields": [{"name": name, "type": kind} for name, kind in ORDER_FIELDS.items()],
            "indexes": ["CREATE INDEX by_total ON orders (total)"],
        }
        rules = dict.fromkeys(["listRule", "viewRule", "createRule"], "")
        for each in collection, orders:
            self.call(Request("POST", "/api/collections", each | rules), admin)

    def store(self, whistles: Sequence[Whistle]) -> None:
        for batch in batches(whistles):
            requests = [
                {"method": "POST", "url": self.RECORDS, "body": asdict(each) | {"id": each.name}} for each in batch
            ]
            self.call(Request("POST", "/api/batch", {"requests": requests}))

    def lookup(self, name: str) -> Request:
        return Request("GET", f"{self.RECORDS}/{name}")

    def newest(self, genre: str) -> Request:
        query = urlencode({"filter": f"genre='{genre}'", "sort": "-created", "perPage": 50, "skipTotal": 1})
        return Request("GET", f"{self.RECORDS}?{query}")

    def save(self, whistle: Whistle) -> Request:
        return Request("POST", self.RECORDS, {"genre": whistle.genre, "comments": whistle.comments})

    def read(self, reply: Any) -> list[Whistle]:
        return [Whistle(item["id"], item["genre"], item["comments"]) for item in reply.get("items", [reply])]

    def saved_name(self, reply: Any) -> str:
        return str(reply["id"])

    def store_orders(self, orders: Sequence[Order]) -> None:
        for batch in batches(orders):
            requests = [
                {"method": "POST", "url": self.ORDERS, "body": each.values | {"id": each.name}} for each in batch
            ]
            self.call(Request("POST", "/api/batch", {"requests": requests}))

    def order_lookup(self, name: str) -> Request:
        return Request("GET", f"{self.ORDERS}/{name}")

    def order_range(self, least: int) -> Request:
        query = {"filter": f"total>={least} && total<{least + RANGE}", "sort": "total", "perPage": 50, "skipTotal": 1}
        return Request("GET", f"{self.ORDERS}?{urlencode(query)}")

    def order_save(self, order: Order) -> Request:
        return Request("POST", self.ORDERS, order.values)

    def read_orders(self, reply: Any) -> list[Order]:
        return [Order(item["id"], {key: item[key] for key in ORDER_FIELDS}) for item in reply.get("items", [reply])]


class CouchDB(Server):
    name = "CouchDB"

    def __init__(self, executable: Path, folder: Path, stack: ExitStack):
        port = free_port()
        folder.mkdir()
        (folder / "local.ini").write_text(
            f"[couchdb]\ndatabase_dir = {folder}\nview_index_dir = {folder}\nsingle_node = true\n"
            f"[chttpd]\nport = {port}\nbind_address = 127.0.0.1\n"
            f"[log]\nlevel = critical\n[admins]\nadmin = {PASSWORD}\n"
        )
        # Without a node name, Erlang starts no port mapper that would outlive the run.
        (folder / "vm.args").write_text("+K true\n+A 16\n+Bd -noinput\n-sasl sasl_error_logger false\n")
        defaults = next(executable.resolve().parents[1].glob("**/etc/default.ini"))
        variables = {"ERL_FLAGS": f"-couch_ini {defaults} {folder}/local.ini", "COUCHDB_ARGS_FILE": f"{folder}/vm.args"}
        super().__init__(stack.enter_context(running([executable], folder, variables)), port, "/_up")
        admin = {"Authorization": "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()}
        self.call(Request("PUT", "/whistles"), admin)
        self.call(Request("PUT", "/whistles/_security", {"members": {}, "admins": {"roles": ["_admin"]}}), admin)
        self.call(Request("POST", "/whistles/_index", {"index": {"fields": ["genre", "created"]}}), admin)

    @staticmethod
    def document(whistle: Whistle) -> dict[str, object]:
        return {"genre": whistle.genre, "comments": whistle.comments, "created": time.time()}

    def store(self, whistles: Sequence[Whistle]) -> None:
        for batch in batches(whistles):
            documents = [self.document(each) | {"_id": each.name} for each in batch]
            self.call(Request("POST", "/whistles/_bulk_docs", {"docs": documents}))

    def lookup(self, name: str) -> Request:
        return Request("GET", f"/whistles/{name}")

    def newest(self, genre: str) -> Request:
        query = {"selector": {"genre": genre}, "sort": [{"genre": "desc"}, {"created": "desc"}], "limit": 50}
        return Request("POST", "/whistles/_find", query)

    def save(self, whistle: Whistle) -> Request:
        return Request("POST", "/whistles", self.document(whistle))

    def read(self, reply: Any) -> list[Whistle]:
        return [Whistle(item["_id"], item["genre"], item["comments"]) for item in reply.get("docs", [reply])]

    def saved_name(self, reply: Any) -> str:
        return str(reply["id"])
