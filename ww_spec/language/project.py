"""Loading a project: all its files, read, checked and compiled."""

import os
from collections.abc import Collection
from typing import NamedTuple

from ww_spec.language.builder import Shared
from ww_spec.language.catalog import Catalog
from ww_spec.language.compiler import compile_plan
from ww_spec.language.config import Config, ConfigReader
from ww_spec.language.files import Files, user_folder
from ww_spec.language.plan import Plan
from ww_spec.language.problems import Problem, Problems
from ww_spec.language.rules import Rules
from ww_spec.language.settings import SettingsReader

LEVELS = ("global", "project", "local")


class Project(NamedTuple):
    plan: Plan
    files: Files
    read_files: tuple[str, ...]  # the YAML and JSON files, in the order in which they apply
    remarks: tuple[Problem, ...]  # warnings and notices
    problems: Problems  # has the source lines
    shared: Shared  # what the plan was compiled from

    @property
    def config(self) -> Config:
        return self.shared.config

    def compile(self, config: Config) -> Plan:
        """Return the plan of another configuration with the same settings and rule files."""
        return compile_plan(self.shared.with_config(config), self.plan.projects)


def load(
    files: Files, catalog: Catalog = dict, levels: Collection[str] = LEVELS, items: str = ""
) -> Project:
    """Compile a project, or raise InvalidFileError with all its mistakes.

    `items` is `each` or `once` to overrule ww.json.
    """
    problems = Problems()
    stems = {"global": os.path.join(user_folder(), "ww"), "project": "ww", "local": "ww.local"}
    stems = {level: stem for level, stem in stems.items() if level in levels or level == "project"}
    if os.path.dirname(stems.get("global", "")) == files.root:
        del stems["global"]
    reader = SettingsReader(files, problems, catalog)
    settings, projects = reader.read([f"{stem}.json" for stem in stems.values()], "local" in stems)
    settings = settings._replace(items=items or settings.items)
    config = ConfigReader(files, problems).read({k: f"{stem}.yaml" for k, stem in stems.items()})
    rules = Rules(config.rules, reader.configured, files, problems)
    shared = Shared(config, settings, rules, reader.configured, catalog, problems)
    shared.states_items = reader.states_items or bool(items)
    plan = compile_plan(shared, projects)
    remarks = (*problems.of("warning"), *problems.of("notice"))
    return Project(plan, files, (*config.read_files, *reader.read_files), remarks, problems, shared)
