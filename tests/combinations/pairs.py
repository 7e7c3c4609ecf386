"""Drawing cases from the choices, so that few cases cover every value, or every pair of values."""

from functools import cache
from itertools import combinations
from random import Random

from .case import Case
from .choices import COMMANDS

# These choose between whole code paths, so each of their values meets every other option's conflict.
MODES = ("--method", "--kind", "--stream")
# A wrong row number would be a lie about the file, and no conflict.
ROW_NUMBERS = ("--header-row", "--last-row")


def _narrowed(factors, allowed, needs):
    """The values still allowed after these needs and all that follow from them, or None."""
    allowed, waiting = dict(allowed), list(needs.items())
    while waiting:
        name, values = waiting.pop()
        before = allowed.get(name)
        # A factor that this command lacks is absent.
        left = tuple(value for value in before or factors.get(name, [None]) if value in values)
        if not left:
            return None
        allowed[name] = left
        if left != before and name in factors:
            each = [factors[name][value] for value in left]
            shared = (other for other in each[0] if all(other in needs for needs in each))
            waiting += [(other, [value for needs in each for value in needs[other]]) for other in shared]
    return allowed


def _settled(factors, allowed, random):
    """One value for every factor: an option's default where it may be, and a trait's at random."""
    for name in factors:
        values = list(allowed.get(name, factors[name]))
        if name in allowed and len(values) == 1:
            continue
        if name[0] != "-":
            random.shuffle(values)
        elif name == "--scores":
            values.sort(key=lambda value: random.random() + (value is None))
        options = (_narrowed(factors, allowed, {name: [value]}) for value in values)
        if (allowed := next(filter(None, options), None)) is None:
            return None
    return {name: allowed[name][0] for name in factors}


def _meeting(factors, choices, random):
    """Settings that hold all these (factor, value) choices, or None if a few tries find none."""
    allowed = {}
    for name, value in choices:
        if (allowed := _narrowed(factors, allowed, {name: [value]})) is None:
            return None
    return next(filter(None, (_settled(factors, allowed, random) for _ in range(20))), None)


def choices_of(factors):
    """Every value but an absence that is the default."""
    return [
        (name, value) for name in factors for at, value in enumerate(factors[name]) if at or value is not None
    ]


def _covering(factors, wanted, size, random):
    """Settings that between them hold each wanted tuple of choices that can be met, about ``size`` at a time."""
    wanted = list(wanted)
    random.shuffle(wanted)
    while wanted:
        chosen = list(wanted.pop())
        if (settings := _meeting(factors, chosen, random)) is None:
            continue
        allowed = _narrowed(factors, {}, {name: [value] for name, value in chosen})
        for more in wanted[: -size * 20 : -1]:
            narrower = _narrowed(factors, allowed, {name: [value] for name, value in more})
            if narrower and (met := _settled(factors, narrower, random)):
                chosen, allowed, settings = chosen + list(more), narrower, met
                if len(set(chosen)) >= size:
                    break
        wanted = [each for each in wanted if any(settings[name] != value for name, value in each)]
        yield settings


@cache
def agreeing_cases(command, together, size):
    """Cases without a conflict, in which every ``together`` choices that can meet do."""
    factors, random = COMMANDS[command], Random(f"{command} {together}")
    wanted = [each for each in combinations(choices_of(factors), together) if len(dict(each)) == together]
    found = _covering(factors, wanted, size, random)
    return [Case(command, 1000 * together + number, settings) for number, settings in enumerate(found)]


@cache
def conflicting_cases(command):
    """A case for each pair of options that never agree: all that one needs, and then the other regardless."""
    factors, random = COMMANDS[command], Random(command)
    options = [choice for choice in choices_of(factors) if choice[0][0] == "-" and choice[1] is not None]
    pairs = {}
    for first, second in combinations(options, 2):
        if first[0] != second[0]:
            key = tuple(choice if choice[0] in MODES else choice[0] for choice in (first, second))
            pairs.setdefault(key, []).append([first, second])
    cases = []
    for values in pairs.values():
        if not any(_meeting(factors, pair, random) for pair in values):
            pair = random.sample(random.choice(values), 2)
            kept, (name, value) = sorted(pair, key=lambda choice: choice[0] not in ROW_NUMBERS)
            settings = _meeting(factors, [kept], random) | {name: value}
            cases.append(Case(command, 5000 + len(cases), settings, conflict=True))
    return cases
