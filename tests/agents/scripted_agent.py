"""An agent that follows the stdin and stdout contract, and does what a JSON script says.

The script maps a step to its turns, of which the last repeats. Every turn is logged beside it.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

script = Path(sys.argv[1])
turn = json.load(sys.stdin)
log = script.with_suffix(".log")
earlier = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
visit = sum(past["step"] == turn["step"] for past in earlier)
with log.open("a") as file:
    file.write(json.dumps({**turn, "pid": os.getpid(), "arguments": sys.argv[2:]}) + "\n")

turns = json.loads(script.read_text()).get(turn["step"], [{}])
now = turns[min(visit, len(turns) - 1)]
for name, text in now.get("files", {}).items():
    if text is None:
        Path(name).unlink()
    else:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
for path in turn["documents"] * now.get("documents", True):
    Path(path).write_text("A document.")
if "shell" in now:
    subprocess.run(now["shell"], shell=True, stdout=sys.stderr)
# Without the others at work too, this turn runs into its time limit.
while not all(f'"step": "{step}"' in log.read_text() for step in now.get("meets", ())):
    time.sleep(0.01)

if "stdout" in now:
    print(now["stdout"])
    print(now.get("stderr", ""), file=sys.stderr)
    sys.exit(now.get("exit", 0))
required = turn["schema"]["required"]
answer = {
    key: f"The {key} of {turn['step']}." for key in ("artifact", "summary") if key in required
}
reply = {
    "answer": answer | now.get("answer", {}),
    "conversation": turn["conversation"] or f"{turn['step']}#{visit}",
    "usage": {"input_tokens": 100, "output_tokens": 10, "cost": 0.25},
}
print(json.dumps(reply | now.get("reply", {})))
