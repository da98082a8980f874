"""Makes the manual's two generated pages from the package's docstrings.

The docstrings are read from the source, so the adapters count without their frameworks. The reports' keys come from
the installed wheel.
"""

import re
import typing
from pathlib import Path

import griffe
from europoly import reports
from typing_extensions import get_type_hints, is_typeddict

PACKAGE = griffe.load("europoly", search_paths=[Path(__file__).parents[2] / "python"])

CHAPTERS = {
    "Games": "Game Step ScriptError play serve",
    "Batches": "simulate compare sweep tournament audit tune rows ray.simulate",
    "Experts": "train Expert",
    "Policies": "Policy evaluate exploitability record benchmark suite Suite",
    "Environments": "Env VectorEnv EnvV1 VectorEnvV1 SelfPlay Turn TextEnv Layout Matrices",
    "Adapters": "pettingzoo.env pettingzoo.parallel_env pettingzoo.raw_env sb3.VecEnv sb3.policy "
    "rllib.Env rllib.config rllib.policy",
}
NAMES = [name for chapter in CHAPTERS.values() for name in chapter.split()]

NOTICE = "<!-- Made from the docstrings by `UPDATE_SNAPSHOTS=1 tests/run one tests/python/test_api.py`. -->"


def members_of(cls):
    """Its public methods and properties, with those of the package's own base classes."""
    members = cls.members | {name: it for name, it in cls.inherited_members.items() if name not in cls.members}
    return {name: it for name, it in members.items() if name[0] != "_" and (it.is_function or "property" in it.labels)}


def parameters_of(thing):
    """The parameters of a function, or of a class that users construct."""
    if thing.is_class:
        is_made_by_users = "__init__" in thing.members and thing.name not in ("Expert", "Step")
        return parameters_of(thing["__init__"]) if is_made_by_users else []
    return [it for it in thing.parameters if it.name not in ("self", "cls")] if thing.is_function else []


def parsed(thing):
    """The sections of a docstring, as pairs of a kind and its content."""
    text = thing.docstring.value
    # Griffe lets several names share a line among parameters, but not among attributes.
    text = text.replace("Attributes:", "Keyword Args:")
    # Griffe would take the words before a colon in a result for a type.
    text = re.sub(r"^Returns:\n +", r"\g<0>: ", text, flags=re.MULTILINE)
    options = {"warnings": False, "returns_multiple_items": False, "returns_named_value": False}
    sections = griffe.parse_google(griffe.Docstring(text), **options)
    return [(it.kind.value.replace("other parameters", "attributes"), it.value) for it in sections]


def sections_of(thing, wanted):
    return [value for kind, value in parsed(thing) if kind == wanted]


def described_names(thing, kind):
    """One line may describe several, as in `games, seed: ...`."""
    entries = [entry for section in sections_of(thing, kind) for entry in section]
    return [name.lstrip("*") for entry in entries for name in entry.name.split(", ")]


def signature(name, thing):
    parts = []
    for parameter in parameters_of(thing):
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(parameter.kind.value, "")
        if parameter.kind.value == "keyword-only" and not any(part.startswith("*") for part in parts):
            parts.append("*")
        default = "" if stars or parameter.default is None else f"={parameter.default}"
        parts.append(f"{stars}{parameter.name}{default}")
    return f"`{name}({', '.join(parts)})`"


def flowing(text):
    return " ".join(text.split())


def bullet(names, description):
    return f"- {', '.join(f'`{name}`' for name in names)}" + (f": {flowing(description)}" if description else "")


def link_to(report, page=""):
    return f"[`{report}`]({page}#{report.lower()})"


def paragraphs_of(thing):
    for kind, value in parsed(thing):
        if kind == "text":
            yield value
        elif kind in ("parameters", "attributes"):
            heading = "*Attributes:*\n\n" if kind == "attributes" else ""
            yield heading + "\n".join(bullet(entry.name.split(", "), entry.description) for entry in value)
        elif kind == "returns":
            links = [f"({link_to(name, 'reports.md')})" for name in re.findall(r"reports\.(\w+)", str(thing.returns))]
            yield " ".join(["*Returns:*", flowing(value[0].description), *links])
        else:
            yield f"```pycon\n{value.description}\n```"


def entry(name, first_owners):
    """`first_owners` has the class under which each member was first described, so that none is described twice."""
    thing = PACKAGE[name]
    yield f"### {name}"
    if thing.is_function or parameters_of(thing):
        yield signature(f"europoly.{name}", thing)
    yield from paragraphs_of(thing)
    if not thing.is_class:
        return

    shared, properties, methods = {}, [], []
    for member_name, member in members_of(thing).items():
        owner = first_owners.setdefault((member_name, member.docstring.value), name)
        if owner != name:
            shared.setdefault(owner, []).append(f"`{member_name}`")
        elif member.is_function:
            methods += [f"#### {signature(f'{name}.{member_name}', member)}", *paragraphs_of(member)]
        else:
            properties.append(bullet([member_name], member.docstring.value))
    if properties:
        yield "*Properties:*\n\n" + "\n".join(properties)
    for owner, names in shared.items():
        yield f"As in [`{owner}`](#{owner.lower().replace('.', '')}): {', '.join(names)}."
    yield from methods


def python_page():
    paragraphs, first_owners = ["# Python API", NOTICE, PACKAGE.docstring.value], {}
    for title, names in CHAPTERS.items():
        paragraphs.append(f"## {title}")
        for name in names.split():
            paragraphs += entry(name, first_owners)
    return "\n\n".join(paragraphs) + "\n"


REPORTS = {name: it for name, it in vars(reports).items() if is_typeddict(it) and name[0] != "_"}


def reports_within(hint):
    if is_typeddict(hint):
        return [hint.__name__]
    return [name for part in typing.get_args(hint) for name in reports_within(part)]


def notes_on(hint):
    """What a key's name does not tell of its type: the report or the words that it holds, and that it may be None."""
    if is_typeddict(hint):
        return [link_to(hint.__name__)]
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Literal:
        return [f'`"{word}"`' for word in parts]
    if origin in (list, dict):
        return [f"{origin.__name__} of {link_to(name)}" for name in reports_within(hint)]
    if hint is type(None):
        return ["may be None"]
    return [note for part in parts for note in notes_on(part)]


def key_lines(name):
    """One line for the keys that need no words, and then a line for each that the docstring describes."""
    report, hints = REPORTS[name], get_type_hints(REPORTS[name])

    def noted(key):
        notes = notes_on(hints[key])
        if key in report.__optional_keys__:
            notes.append("optional")
        return f"`{key}` ({', '.join(notes)})" if notes else f"`{key}`"

    thing = PACKAGE["reports"][name]
    table = "".join(re.findall(r"^\|.*", thing.docstring.value, re.MULTILINE))
    described = described_names(thing, "attributes") + re.findall(r"`(\w+)`", table)
    if name == "Evaluation":
        # The keys that it inherits are listed under `Simulation`.
        described += get_type_hints(reports.Simulation)
    if plain := [key for key in hints if key not in described]:
        yield f"- {', '.join(map(noted, plain))}"
    for section in sections_of(thing, "attributes"):
        for line in section:
            yield f"- {', '.join(map(noted, line.name.split(', ')))}: {flowing(line.description)}"


def report_entry(name, level, written):
    """The report, and after it those within it that have not been written yet."""
    written.add(name)
    yield f"{'#' * level} {name}"
    yield from sections_of(PACKAGE["reports"][name], "text")
    if lines := list(key_lines(name)):
        yield "\n".join(lines)
    for hint in get_type_hints(REPORTS[name]).values():
        for inner in reports_within(hint):
            if inner not in written:
                yield from report_entry(inner, 3, written)


def reports_page():
    inner = {name for it in REPORTS.values() for hint in get_type_hints(it).values() for name in reports_within(hint)}
    # `Simulation` is part of other reports, but `simulate` also returns it whole.
    outermost = [name for name in REPORTS if name not in inner or name == "Simulation"]
    paragraphs, written = ["# Reports and JSON keys", NOTICE, PACKAGE["reports"].docstring.value], set(outermost)
    for name in outermost:
        paragraphs += report_entry(name, 2, written)
    return "\n\n".join(paragraphs) + "\n"
