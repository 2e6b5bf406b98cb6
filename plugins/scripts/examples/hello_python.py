"""Route: pyhello=examples/hello_python.py"""

import json
import sys

data = json.load(sys.stdin)["data"]
actions = [
    {"type": "reply", "text": f"Hello from Python, {data['nick']}!"},
    {"type": "log", "level": "info", "text": "hello_python.py answered"},
]
json.dump({"protocol": "mediabot-script-v1", "ok": True, "actions": actions}, sys.stdout)
