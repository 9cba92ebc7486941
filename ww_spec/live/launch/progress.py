"""What a person watching an unattended run sees. It goes to stderr; stdout has the last page."""

import os
import sys
import time

from ww_spec.engine import Event
from ww_spec.language.problems import printable
from ww_spec.live.launch.contract import Usage
from ww_spec.live.launch.ledger import Speaker
from ww_spec.live.runs import Open

_WIDTH = 500
_WORDING = {
    "chose": "",
    "rejected": "handed back for ",
    "stopped": "stopped: ",
    "set_aside": "set aside: ",
    "loop_ended": "ended: ",
}


def one_line(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _WIDTH else f"{line[:_WIDTH]}..."


def show(text: str) -> None:
    print(time.strftime("%H:%M:%S"), one_line(text), file=sys.stderr, flush=True)


def tell(to: Open, text: str) -> None:
    show(f"{to.request.label.entry}: {text}")


def happened(event: Event) -> None:
    if event.kind in _WORDING:
        show(f"{event.label.entry}: {_WORDING[event.kind]}{event.detail}")


def began(to: Open, speaker: Speaker) -> None:
    program = os.path.basename(speaker.agent.split()[0])
    parts = (program, speaker.model, "same conversation" * bool(speaker.conversation))
    tell(to, ", ".join(filter(None, parts)))


def ended(to: Open, seconds: float, used: Usage, total: Usage) -> None:
    parts = [f"answered in {seconds:.1f} s"]
    if tokens := used.input_tokens + used.output_tokens:
        parts.append(f"{tokens:,} tokens")
    if used.cost is not None:
        parts.append(f"${used.cost:.2f} (${total.cost:.2f} so far)")
    tell(to, ", ".join(parts))
