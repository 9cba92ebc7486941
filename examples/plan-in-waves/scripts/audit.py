"""Score the guide out of 10: the share of its pages with a title and an example."""

import json
from pathlib import Path

plan = json.loads(Path("plan.json").read_text())
pages = sorted(
    {Path("guide", f"{entry['id']}.md") for entry in plan} | {*Path("guide").glob("*.md")}
)
good = 0
for page in pages:
    text = page.read_text() if page.exists() else ""
    if text.startswith("# ") and "```" in text:
        good += 1
    else:
        print(f"{page} needs a title and an example")
print(f"{10 * good / len(pages):.1f}")
