"""``python -m benchmarks error-rates``: one Markdown table for each family of claims."""

import argparse
import importlib
import pkgutil

from benchmarks import error_rates
from benchmarks.error_rates import claims

FAMILIES = [module.name for module in pkgutil.iter_modules(claims.__path__)]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks error-rates", description=error_rates.__doc__)
    parser.add_argument(
        "--match",
        default="",
        help=f"run only where 'family: data' contains this text; the families are {', '.join(FAMILIES)}",
    )
    parser.add_argument("--scale", type=float, default=1.0, help="multiply every number of trials by this")
    parser.add_argument("--processes", type=int, default=2, help="share the trials among so many")
    options = parser.parse_args(arguments)
    for family in FAMILIES:
        print_family(family, options.match, options.scale, options.processes)
    return 0


def print_family(family: str, match: str, scale: float, processes: int) -> None:
    module = importlib.import_module(f"{claims.__name__}.{family}")
    chosen = [one for one in module.simulations() if match.casefold() in f"{family}: {one.data}".casefold()]
    if not chosen:
        return
    rows = {}
    for simulation in chosen:
        for rate in simulation.run(scale, processes):
            stated = f"{'≥' if rate.claim.at_least else '≤'} {100 * rate.claim.stated:.3g}%"
            actual = f"{100 * rate.actual:.3g}%" if rate.holds else f"**{100 * rate.actual:.3g}%**"
            cells = [rate.claim.name, simulation.data, stated, actual, f"{rate.trials:,}"]
            rows.setdefault(rate.claim, []).append(f"| {' | '.join(cells)} |")
    print(f"\n### {module.__doc__.splitlines()[0].rstrip('.')}\n")
    print("| Event | Data | Stated | Actual | Trials |\n|---|---|--:|--:|--:|")
    print("\n".join(line for lines in rows.values() for line in lines), flush=True)
