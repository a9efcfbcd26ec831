"""An SDN list from file to signals, a replay with nothing new, and the memory of a large XML list."""

import csv
import gzip
import sys
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.measure import Result, data_folder, median_seconds, report, run_process
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.days import FIRST_DAY, DayRange, now, parse_time
from sage_core.contracts.home import Home
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.feeds.sanctions.ofac import OFAC
from sage_core.lake.inputs import Inputs
from sage_core.signals.sanctions.detect import detect

XML_BYTES = 130_000_000
REPEATS = 5
HISTORY = DayRange(FIRST_DAY, now().date())
IMPORT = """
import sys
from pathlib import Path
from sage_core.bundle.loader import load_bundle
from sage_core.contracts.home import Home
from sage_core.feeds.feed import RawFile
from sage_core.feeds.ingest import import_files
from sage_core.feeds.sanctions.ofac import OFAC
from sage_core.lake.inputs import Inputs
file = Path(sys.argv[1])
inputs = Inputs(Home.open(file.with_suffix(".home")), load_bundle())
print(import_files(inputs, OFAC, [RawFile(file, file.name)]).rows)
"""
WHOLE_TREE = "import sys; from lxml import etree; etree.parse(sys.argv[1])"

# A file is its parts in turn; one that holds {n} is repeated, with n counting up.
ALIAS = (
    '<Alias Primary="false" LowQuality="false"><DocumentedName DocNameStatusID="1"><DocumentedNamePart>'
    '<NamePartValue NamePartGroupID="{n}">NAME %d OF {n}</NamePartValue></DocumentedNamePart>'
    "</DocumentedName></Alias>"
)
PLACE = "<LocationPart><LocationPartValue><Value>{n} Quay</Value></LocationPartValue></LocationPart>"
ADVANCED = (
    '<Sanctions xmlns="urn:generated"><ReferenceValueSets><PartySubTypeValues>'
    '<PartySubType ID="1">Vessel</PartySubType></PartySubTypeValues></ReferenceValueSets><Locations>',
    f'<Location ID="{{n}}">{PLACE * 6}</Location>',
    "</Locations><IDRegDocuments>",
    '<IDRegDocument IdentityID="{n}"><IDRegistrationNo>IMO 9218478</IDRegistrationNo></IDRegDocument>',
    "</IDRegDocuments><DistinctParties>",
    '<DistinctParty><Profile ID="{n}" PartySubTypeID="1"><Identity ID="{n}">'
    f"{''.join(ALIAS % k for k in range(12))}</Identity></Profile></DistinctParty>",
    "</DistinctParties><SanctionsEntries>",
    '<SanctionsEntry ProfileID="{n}"><EntryEvent><Date><Year>2020</Year><Month>1</Month><Day>2</Day></Date>'
    "</EntryEvent></SanctionsEntry>",
    "</SanctionsEntries></Sanctions>",
)
PLAIN = (
    '<sdnList xmlns="urn:generated">',
    "<sdnEntry><uid>{n}</uid><lastName>COMPANY {n}</lastName><sdnType>Entity</sdnType><programList>"
    "<program>IRAN</program></programList><akaList><aka><uid>{n}</uid><category>strong</category>"
    "<lastName>OTHER NAME OF {n}</lastName></aka></akaList><addressList><address><uid>{n}</uid>"
    "<address1>{n} Quay Street</address1><city>Tehran</city><country>Iran</country></address></addressList>"
    "</sdnEntry>",
    "</sdnList>",
)


def write_large(path: Path, parts: tuple[str, ...]) -> None:
    first = 100_000
    repeats = XML_BYTES // sum(len(part.format(n=first)) for part in parts if "{n}" in part)
    with path.open("w", encoding="utf-8") as file:
        for part in parts:
            file.writelines(part.format(n=first + n) for n in range(repeats if "{n}" in part else 1))


def large_xml(folder: Path, title: str, parts: tuple[str, ...]) -> Result:
    path = folder / title
    write_large(path, parts)
    ours, peer = (run_process([sys.executable, "-c", code, path]) for code in (IMPORT, WHOLE_TREE))
    return Result(
        f"Import a generated {title} of {path.stat().st_size / 1e6:.0f} MB ({int(ours.stdout):,} entries)",
        f"{ours.peak_mb:.0f} MB, {ours.seconds:.1f} s",
        "under 300 MB",
        ours.peak_mb < 300,
        f"lxml, only loading the tree: {peer.peak_mb:.0f} MB, {peer.seconds:.1f} s",
    )


def add(inputs: Inputs, path: Path) -> None:
    import_files(inputs, OFAC, [RawFile(path, path.name, published_at=parse_time(path.name[4:15]))])


def plain_diff(older: Path, newer: Path) -> int:
    lists = []
    for path in (older, newer):
        with gzip.open(path, "rt", newline="") as file:
            lists.append({row[0]: row for row in csv.reader(file)})
    return sum(lists[0].get(key) != lists[1].get(key) for key in lists[0].keys() | lists[1].keys())


def sdn_results(folder: Path) -> list[Result]:
    snapshots = sorted((data_folder() / "sanctions/ofac_sdn").glob("*.csv.gz"))
    older, newer = snapshots[-2:]
    bundle = load_bundle()
    homes = [Inputs(Home.open(folder / f"home-{n}"), bundle) for n in range(REPEATS + 1)]
    for inputs in homes:
        add(inputs, older)
    turns, expected = count(), plain_diff(older, newer)

    def arrive() -> None:
        inputs = homes[next(turns)]
        add(inputs, newer)
        assert len(detect(inputs, HISTORY)) == expected

    seconds, peer = median_seconds(arrive, REPEATS), median_seconds(lambda: plain_diff(older, newer))
    whole, empty = homes[0], Inputs(Home.open(folder / "empty"), bundle)
    for path in snapshots[:-2]:
        add(whole, path)
    return [
        Result(
            f"An SDN list parsed, archived and diffed into {expected} signals",
            f"{seconds:.2f} s",
            "under 0.5 s",
            seconds < 0.5,
            f"csv module and two dicts, storing nothing: {peer:.2f} s",
        ),
        Result(
            f"Replay {len(snapshots)} lists with nothing new ({len(detect(whole, HISTORY)):,} signals)",
            f"{median_seconds(lambda: detect(whole, HISTORY)):.2f} s",
        ),
        Result("Replay with no lists", f"{median_seconds(lambda: detect(empty, HISTORY)) * 1000:.2f} ms"),
    ]


def run() -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        large = [large_xml(folder, "SDN_ADVANCED.XML", ADVANCED), large_xml(folder, "SDN.XML", PLAIN)]
        return [*sdn_results(folder), *large]


if __name__ == "__main__":
    report(run())
