"""Where the root handlers are used, as the compiler sees it."""

from collections.abc import Iterator

from ww_spec.language.builder import Builder, Context
from ww_spec.language.grammar import FILTERS, PHASES
from ww_spec.language.plan import Place
from ww_spec.language.project import Project
from ww_spec.language.shapes import Entry
from ww_spec.language.steps.actions import with_handler
from ww_spec.language.steps.step import compile_step
from ww_spec.verify.written import Spot, spots, without


def is_hook(spot: Spot) -> bool:
    return len(spot.route) > 2 and spot.route[-2] in PHASES


def action(spot: Spot) -> Entry:
    """Return a copy of a step, or of a hook without its filters: those `steps` are no group."""
    return without(spot.entry, *(FILTERS if is_hook(spot) else ()))


def copies(project: Project) -> Iterator[tuple[Spot, str]]:
    """Yield each place that copies a root handler, with the handler's name."""
    config = project.config
    if not config.handlers:
        return
    builder = Builder(project.shared.with_config(config), Entry(Place()), [], compile_step)
    for spot in (spot for spot in spots(config) if len(spot.route) > 2):
        entry = action(spot)
        if isinstance(spot.route[-1], str):
            entry.setdefault("name", spot.route[-1])  # an outcome goes by its label
        yield from ((spot, name) for name in with_handler(builder, entry, Context())[1].handlers)
