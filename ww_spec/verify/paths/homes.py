"""Which workflow's test tells of a finding that no walk has made."""

from bisect import bisect

from ww_spec.language.plan import Place
from ww_spec.language.project import Project


class Homes:
    def __init__(self, project: Project) -> None:
        config = project.config
        parts = (config.handlers, config.modes, config.documents)
        others = [
            *(entry.at for part in parts for entry in part.values()),
            *(hook.at for hooks in config.hooks.values() for hook in hooks),
            *(name.at for name in (*config.rules, *config.profiles) if hasattr(name, "at")),
        ]
        workflows = project.plan.workflows.values()
        own = [(each.at, "" if each.unstartable else each.name) for each in workflows]
        self._starts = sorted(own + [(at, "") for at in others])

    def of(self, at: Place) -> str:
        """Return the workflow in whose lines a place is, or no name."""
        earlier = self._starts[: bisect(self._starts, at, key=lambda each: each[0])]
        return earlier[-1][1] if earlier and earlier[-1][0].file == at.file else ""
