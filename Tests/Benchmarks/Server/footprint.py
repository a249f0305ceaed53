"""Memory and CPU at rest, and memory under a long mixed load."""

import random
import time

from measuring import Request, print_table
from virga import Virga, create, where
from whistles import GENRES, whistles


def run(virga: Virga, minutes: int) -> None:
    virga.settle()
    cpu, rest = virga.cpu_seconds(), 20
    time.sleep(rest)
    rows = [["Measure", "Figure"], ["Idle PSS", f"{virga.memory_mib():.0f} MiB"]]
    rows.append(["Idle CPU", f"{(virga.cpu_seconds() - cpu) / rest:.2%} of a core"])

    data, source = whistles(100_000, seed=1), random.Random(5)
    virga.store(data)
    virga.prepare(virga.newest(GENRES[0]))
    query = {"recordType": "Whistles", "filterBy": where("genre", "EQUALS", "Jazz")}
    subscription = {"operationType": "create", "subscription": {"subscriptionType": "query", "query": query}}
    virga.call(virga.request("subscriptions/modify", {"operations": [subscription]}))
    virga.call(virga.request("tokens/create", {}))
    upload = virga.call(virga.request("assets/upload", {"tokens": [{"fieldName": "audio"}]}))["tokens"][0]["url"]
    mix: list[Request] = []
    for number, whistle in enumerate(data[:10_000]):
        update = create("Whistles", whistle.name, genre=source.choice(GENRES)) | {"operationType": "forceUpdate"}
        mix += [virga.lookup(each.name) for each in source.sample(data, 6)]
        mix += [
            virga.newest(whistle.genre),
            virga.save(whistle),
            virga.request("records/modify", {"operations": [update]}),
        ]
        if number % 50 == 0:
            mix.append(Request("POST", upload.removeprefix(virga.url), whistle.comments * 500))
    samples: list[float] = []

    def sample_each_minute() -> None:
        for _ in range(minutes):
            time.sleep(60)
            samples.append(virga.memory_mib())

    load = virga.load(mix, minutes * 60 + 2, meanwhile=sample_each_minute)
    rows.append(
        [f"PSS after each minute at {load.rate:,.0f} requests/s", ", ".join(f"{each:.0f}" for each in samples) + " MiB"]
    )
    print_table("Footprint", rows)
