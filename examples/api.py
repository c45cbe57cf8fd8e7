"""Plain Python against the API. Set PICKBRIDGE_TOKEN, start `pickbridge serve`, then run: python api.py 8470"""

import json
import os
import sys
from typing import Any
from urllib.request import Request, urlopen


def post(path: str, body: object) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['PICKBRIDGE_TOKEN']}", "Content-Type": "application/json"}
    with urlopen(Request(f"http://127.0.0.1:{sys.argv[1]}{path}", json.dumps(body).encode(), headers)) as answer:
        return json.load(answer)


decision = post("/v1/actions/dry-run", {"action": {"type": "jog", "speed": 3, "turnRate": 0, "duration": 1}})
print("3 m/s:", decision["verdict"], *(violation["message"] for violation in decision["violations"]))

job = post("/v1/intents?wait=60", {"text": "go to [6, 9]"})
print("go to:", job.get("outcome", job["status"]))
