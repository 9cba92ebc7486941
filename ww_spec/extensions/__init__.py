"""Extensions: handlers, modes, template values and rule groups, found through pluggy.

These names are all that an extension needs. `hookspecs` says how one is found.
"""

from ww_spec.extensions.api import Command, Extension, Handler, Input, Value
from ww_spec.extensions.context import Context, HandlerError

__all__ = ["Command", "Context", "Extension", "Handler", "HandlerError", "Input", "Value"]
