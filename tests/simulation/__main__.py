"""Measures how often the checks warn: python -m tests.simulation [--studies N] [--rows N...] [--family NAME...]"""

import argparse
from collections import Counter

from tests.simulation.studies import DESIGNS, FAULTS, RIGHT, SIZES
from tests.simulation.trials import ideal_power, share_warned, trials


def cell(family, rows, fault, count, designs):
    """A cell that misses its goal says why: with the commonest false alarms, or an ideal test's power."""
    found = trials(family, rows, fault, count, designs)
    share = share_warned(found, fault)
    if fault in RIGHT and share < 0.9:
        return f"**{share:.0%}** (ideal {ideal_power(family, rows, fault, count, designs):.0%})"
    if fault not in RIGHT and share > 0.1:
        commonest = Counter(code for codes in found for code in codes).most_common(3)
        return f"**{share:.0%}** ({', '.join(f'{code} {times / count:.0%}' for code, times in commonest)})"
    return f"{share:.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--studies", type=int, default=400, help="if sound, or else half as many; fewer from 1,000 rows up"
    )
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--family", nargs="+", choices=FAULTS, default=list(FAULTS))
    parser.add_argument("--fault", nargs="+", choices=["sound", "trivial", *RIGHT])
    parser.add_argument("--designs", choices=DESIGNS, default="report")
    args = parser.parse_args()
    print(f"| Model | Study | {' | '.join(f'{rows:,} rows' for rows in args.rows)} |")
    print("|---" * (2 + len(args.rows)) + "|")
    for family in args.family:
        for fault in ("sound", "trivial", *FAULTS[family]):
            if not args.fault or fault in args.fault:
                studies = args.studies if fault == "sound" else args.studies // 2
                counts = [max(studies // {1000: 2, 10_000: 4, 100_000: 10}.get(n, 1), 1) for n in args.rows]
                cells = [
                    cell(family, n, fault, count, args.designs) for n, count in zip(args.rows, counts, strict=True)
                ]
                print(f"| {family} | {fault} | {' | '.join(cells)} |", flush=True)


main()
