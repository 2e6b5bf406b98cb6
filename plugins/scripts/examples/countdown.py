"""Route: pcountdown=examples/countdown.py. It asks for a timer, and is run again at its end."""

import json
import re
import sys

request = json.load(sys.stdin)
data = request["data"]
seconds = "".join(data["args"])

if request["event"] == "timer":
    actions = [{"type": "reply", "text": f"{data['nick']}: your {data['timer_delay']} s are up."}]
elif re.fullmatch(r"[0-9]{1,4}", seconds) and 1 <= int(seconds) <= 3600:
    # Timer names are shared by all scripts. This name allows one pending timer for each nick.
    name = "countdown." + re.sub(r"[^A-Za-z0-9]", "_", data["nick"])[:40]
    actions = [{"type": "timer", "name": name, "delay": int(seconds)}]
else:
    actions = [{"type": "reply", "text": f"Usage: {data['command']} <seconds, 1 to 3600>"}]

json.dump({"protocol": "mediabot-script-v1", "ok": True, "actions": actions}, sys.stdout)
