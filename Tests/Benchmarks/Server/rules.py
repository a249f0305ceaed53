"""What the manual's example of rules costs a query, against the same records in a type without rules."""

from measuring import Load, Request, print_table, require
from virga import NEWEST_FIRST, Virga, create
from whistles import batches, whistles

FIELDS = """title STRING, hidden INT64, likes INT64 SORTABLE, contact STRING, photo ASSET,
    GRANT READ TO "_world", GRANT CREATE TO "_icloud", GRANT WRITE TO "_creator", GRANT WRITE TO Moderator"""
SCHEMA = f"""DEFINE SCHEMA CREATE ROLE Moderator;
RECORD TYPE Plain ({FIELDS});
RECORD TYPE Recipe ({FIELDS}
    // virga: REQUIRED (title)
    // virga: CHECK (title.length <= 80 AND (photo == nil OR photo.size <= 5000000))
    // virga: READ WHEN (hidden != 1 OR creatorUserRecordID == $user OR "Moderator" IN $roles)
    // virga: FIELD hidden WRITE BY Moderator
    // virga: FIELD contact READ BY "_creator", Moderator
    // virga: FIELD likes COUNTS Like (recipe)
    // virga: HISTORY 30 DAYS
);
RECORD TYPE Like (recipe REFERENCE QUERYABLE);"""
TYPES = ("Plain", "Recipe")


def store(virga: Virga) -> None:
    virga.administer("PUT", "schema", SCHEMA.encode())
    virga.administer("PUT", "users/ann/roles/Moderator")
    for record_type in TYPES:
        records = [
            create(record_type, None, title=each.comments, contact="ann@example.org", likes=0, hidden=int(n % 50 == 0))
            for n, each in enumerate(whistles(20_000, seed=1))
        ]
        virga.apply(batches(records))


def newest(virga: Virga, record_type: str, user: str) -> Request:
    body = {"query": {"recordType": record_type, "sortBy": NEWEST_FIRST}, "resultsLimit": 50}
    return virga.request("records/query", body, user=user)


def run(virga: Virga, rounds: int, seconds: int) -> None:
    store(virga)
    requests = [newest(virga, record_type, virga.sign_in("bob")) for record_type in TYPES]
    for request in requests:
        virga.prepare(request)
    page = [record["fields"] for record in virga.call(requests[1])["records"]]
    require(len(page) == 50 and not any("contact" in each or each["hidden"]["value"] for each in page), "wrong page")
    runs = [[virga.load([request], seconds) for request in requests] for _ in range(rounds)]
    plain, ruled = (Load.median(own) for own in zip(*runs, strict=True))
    rows: list[list[object]] = [["Type", "Requests/s", "CPU µs each", "CPU against none"]]
    for title, load in (("No rules", plain), ("The example's rules", ruled)):
        rows.append([title, f"{load.rate:,.0f}", f"{load.cpu_us:,.0f}", f"{load.cpu_us / plain.cpu_us:.2f}"])
    print_table(f"The newest 50 of 20,000; medians of {rounds} runs of {seconds} s", rows)
