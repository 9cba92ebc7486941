"""Print one library's row of the comparison, from its name, its fit and its facts as JSON."""

import json
import sys

library, fit, facts = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
print(f"{library}: {fit} ({facts['licence']}; releases last year: {facts['releases']})")
