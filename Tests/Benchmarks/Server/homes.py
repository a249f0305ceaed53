"""Many users who each have a home with a zone, a shared zone, a device and subscriptions, and their usual requests."""

from collections.abc import Callable
from dataclasses import dataclass

from measuring import Request
from virga import CONTAINER, Virga, create
from whistles import whistles

USERS = 100
RECORDS = list(whistles(20, seed=1))


@dataclass
class User:
    credentials: str
    record_name: str
    zone_token: str = ""
    database_token: str = ""


def call(user: User, path: str, body: object) -> Request:
    return Request("POST", f"/database/1/{CONTAINER}/development/{path}?{user.credentials}", body)


def save(virga: Virga, user: User, zone: str | None) -> Request:
    operation = create("Whistles", None, genre="Jazz", comments=RECORDS[0].comments)
    return virga.request("records/modify", {"operations": [operation]}, zone, user.credentials)


def zone_changes(virga: Virga, user: User) -> Request:
    zone = {"zoneID": {"zoneName": "Own"}, "syncToken": user.zone_token or None}
    return call(user, "private/changes/zone", {"zones": [zone]})


def database_changes(virga: Virga, user: User) -> Request:
    return call(user, "private/changes/database", {"syncToken": user.database_token or None})


def lookup(virga: Virga, user: User) -> Request:
    return virga.request("records/lookup", {"records": [{"recordName": RECORDS[0].name}]}, "Own", user.credentials)


def query(virga: Virga, user: User) -> Request:
    return call(user, "private/records/query", virga.newest("Jazz", "Own", resultsLimit=10).body)


# The reads come first, so that each fetch finds one change.
KINDS: dict[str, Callable[[Virga, User], Request]] = {
    "Look up a record": lookup,
    "Query the newest 10": query,
    "Fetch a zone's change": zone_changes,
    "Fetch the changed zones": database_changes,
    "Save a record": lambda virga, user: save(virga, user, "Own"),
    "Save to a shared zone": lambda virga, user: save(virga, user, "Shared"),
    "Save a public record": lambda virga, user: save(virga, user, None),
}


def populate(virga: Virga) -> list[User]:
    """Each user shares a zone with the one before."""
    users = [add_user(virga, number) for number in range(USERS)]
    for number, user in enumerate(users):
        share = {"recordType": "cloudkit.share", "recordName": "cloudkit.zoneshare", "publicPermission": "READ_WRITE"}
        body = {"operations": [{"operationType": "create", "record": share}]}
        [saved] = virga.call(virga.request("records/modify", body, "Shared", user.credentials))["records"]
        links = {"shortGUIDs": [{"value": saved["shortGUID"]}]}
        virga.check(call(users[number - 1], "public/records/accept", links))
    for user in users:
        user.zone_token = virga.call(zone_changes(virga, user))["zones"][0]["syncToken"]
        user.database_token = virga.call(database_changes(virga, user))["syncToken"]
        virga.check(save(virga, user, "Own"))
    virga.prepare(query(virga, users[0]))
    return users


def add_user(virga: Virga, number: int) -> User:
    user = User(virga.sign_in(f"user{number}"), "")
    zones = [{"operationType": "create", "zone": {"zoneID": {"zoneName": name}}} for name in ("Own", "Shared")]
    made = virga.call(call(user, "private/zones/modify", {"operations": zones}))
    user.record_name = made["zones"][0]["zoneID"]["ownerRecordName"]
    records = [create("Whistles", each.name, genre="Jazz", comments=each.comments) for each in RECORDS]
    virga.check(virga.request("records/modify", {"operations": records}, "Own", user.credentials))
    virga.check(Request("POST", f"/device/1/{CONTAINER}/development/tokens/create?{user.credentials}", {}))
    for database in "private", "shared":
        operation = {"operationType": "create", "subscription": {"subscriptionID": "all", "subscriptionType": "zone"}}
        virga.check(call(user, f"{database}/subscriptions/modify", {"operations": [operation]}))
    return user
