"""Measures how often the checks warn: python -m tests.simulation [--studies N] [--rows N...] [--family NAME...]"""

import argparse
from collections import Counter
from statistics import mean

from tests.simulation.studies import DESIGNS, FAULTS, RIGHT, SIZES
from tests.simulation.trials import ideal_power, share_warned, trials


def shown(share, fault):
    missed = share < 0.9 if fault in RIGHT else share > 0.1
    return f"**{share:.1%}**" if missed else f"{share:.1%}"


def cell(family, rows, fault, seeds, designs):
    """A cell that misses its goal says why: with the commonest false alarms, or an ideal test's power."""
    found = trials(family, rows, fault, seeds, designs)
    share, why = share_warned(found, fault), ""
    if fault in RIGHT and share < 0.9:
        why = f" (ideal {ideal_power(family, rows, fault, seeds, designs):.0%})"
    if fault not in RIGHT and share > 0.1:
        commonest = Counter(code for codes in found for code in codes).most_common(3)
        why = f" ({', '.join(f'{code} {times / len(seeds):.0%}' for code, times in commonest)})"
    return share, shown(share, fault) + why


def seeds_for(rows, fault, args):
    count = args.studies // (1 if fault == "sound" else 2) // {1000: 2, 10_000: 5, 100_000: 20}.get(rows, 1)
    return range(args.first_seed, args.first_seed + max(count, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--studies", type=int, default=1000, help="if sound, or else half as many; fewer from 1,000 rows up"
    )
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--family", nargs="+", choices=FAULTS, default=list(FAULTS))
    parser.add_argument("--fault", nargs="+", choices=["sound", "trivial", *RIGHT])
    parser.add_argument("--designs", choices=DESIGNS, default="report")
    parser.add_argument("--first-seed", type=int, default=30_000)
    args = parser.parse_args()
    print(f"| Model | Study | {' | '.join(f'{rows:,} rows' for rows in args.rows)} | All sizes |")
    print("|---" * (3 + len(args.rows)) + "|")
    pooled = {}
    for family in args.family:
        for fault in ("sound", "trivial", *FAULTS[family]):
            if not args.fault or fault in args.fault:
                cells = [cell(family, n, fault, seeds_for(n, fault, args), args.designs) for n in args.rows]
                pooled[family, fault] = mean(share for share, _ in cells)
                texts = [*(text for _, text in cells), shown(pooled[family, fault], fault)]
                print(f"| {family} | {fault} | {' | '.join(texts)} |", flush=True)
    print("\nWith every size, and every line above, counting equally:")
    for families in dict.fromkeys([*((family,) for family in args.family), tuple(args.family)]):
        for label, faults in (("sound, any warning", ["sound"]), ("faulty, right warning", RIGHT)):
            if shares := [share for (family, fault), share in pooled.items() if family in families and fault in faults]:
                print(f"{', '.join(families)}: {label}: {mean(shares):.1%}")


main()
