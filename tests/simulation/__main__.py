"""Measures how often the checks warn and tick: python -m tests.simulation [--studies N] [--family NAME...]"""

import argparse
from collections import Counter
from statistics import mean

from tests.simulation.studies import DESIGNS, FAULTS, RIGHT, SIZES
from tests.simulation.trials import share_ticked, share_warned, trials

MOST_FALSE_WARNINGS, MOST_FALSE_TICKS, FEWEST_ROWS_FOR_TICKS = 0.1, 0.05, 100


def shown(share, missed):
    return f"**{share:.1%}**" if missed else f"{share:.1%}"


def cell(found, rows, fault):
    """Sound studies that miss their goal say why, with the commonest false alarms."""
    warned = share_warned(found, fault)
    if fault in RIGHT:
        ticked = share_ticked(found, fault)
        return f"{warned:.0%} / {shown(ticked, rows >= FEWEST_ROWS_FOR_TICKS and ticked >= MOST_FALSE_TICKS)}"
    alarms = Counter(code for each in found for code, level in each.items() if level == "warning").most_common(3)
    why = f" ({', '.join(f'{code} {times / len(found):.0%}' for code, times in alarms)})"
    return shown(warned, missed := warned > MOST_FALSE_WARNINGS) + why * missed


def seeds_for(rows, fault, args):
    count = args.studies // (1 if fault == "sound" else 2) // {1000: 4, 10_000: 20, 100_000: 100}.get(rows, 1)
    return range(args.first_seed, args.first_seed + max(count, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--studies", type=int, default=400, help="if sound, or else half as many; fewer from 1,000 rows"
    )
    parser.add_argument("--rows", type=int, nargs="+", default=SIZES)
    parser.add_argument("--family", nargs="+", choices=FAULTS, default=list(FAULTS))
    parser.add_argument("--fault", nargs="+", choices=["sound", "trivial", *RIGHT])
    parser.add_argument("--designs", choices=DESIGNS, default="report")
    parser.add_argument("--first-seed", type=int, default=40_000)
    args = parser.parse_args()
    print(f"| Model | Study | {' | '.join(f'{rows:,} rows' for rows in args.rows)} |\n{'|---' * (2 + len(args.rows))}|")
    totals = []
    for family in args.family:
        warned, ticked = [], []
        for fault in (
            each for each in args.fault or ("sound", *FAULTS[family]) if each not in RIGHT or each in FAULTS[family]
        ):
            found = {n: trials(family, n, fault, seeds_for(n, fault, args), args.designs) for n in args.rows}
            print(f"| {family} | {fault} | {' | '.join(cell(own, n, fault) for n, own in found.items())} |", flush=True)
            warned += [share_warned(own, fault) for own in found.values() if fault == "sound"]
            ticked += [
                share_ticked(own, fault) for n, own in found.items() if fault in RIGHT and n >= FEWEST_ROWS_FOR_TICKS
            ]
        totals.append(f"| {family} | {' | '.join(f'{mean(own):.1%}' if own else '' for own in (warned, ticked))} |")
    print(
        "\n| Model | Sound, with any warning | Faulty, from 100 rows, with a tick for the fault |\n|---|---|---|",
        *totals,
        sep="\n",
    )


main()
