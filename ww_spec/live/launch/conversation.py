"""The operator's side of an interactive step. Only the person ends it, and only they choose."""

import sys

from ww_spec.engine.answers import Records
from ww_spec.engine.requests import AgentWork
from ww_spec.live import addressing, terminal
from ww_spec.live.launch.contract import LaunchError
from ww_spec.live.pages.work import hanging
from ww_spec.live.session import Open, Session


def is_due(request: object) -> bool:
    if not (isinstance(request, AgentWork) and request.form.interactive):
        return False
    return not (request.form.choice or (request.form.talked and not request.form.choices))


def hear(to: Open, agent: str, remark: str) -> str:
    """Show the agent's remark, and return the message for it; nothing if the talk is over."""
    terminal.say("", hanging(f"{agent}: ", remark), "")
    if said := _input("Your reply, or an empty line to end the conversation: "):
        step = to.request.label.entry
        to.run.note("said", to.request.id, step=step, agent_said=remark, operator_said=said)
    return said and f"The operator says: {said}"


def end(session: Session, to: Open) -> str:
    """Have the operator choose, if there are choices, and return the message for the agent."""
    choices = to.request.form.choices
    for number, (label, meaning) in enumerate(choices, 1):
        terminal.say(f"  {number}. {label}" + f": {meaning}" * bool(meaning))
    choice = ""
    while choices and not choice:
        choice = addressing.choice(to.request.form, _input("Your choice: "))
    session.submit(to, Records(choice=choice, talked=True))
    chose = f", and chose `{choice}`" * bool(choice)
    return f"The operator has ended the conversation{chose}. Finish the step, and hand it in."


def _input(prompt: str) -> str:
    """Unlike `terminal.ask`, tell the end of input from an empty line."""
    print(prompt, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.buffer.readline()):
        raise LaunchError("the operator has left the conversation")
    return line.decode(errors="replace").strip()
