"""The agent's two doors: a call from the control node, and a process that the agent starts itself."""

import importlib
import json
import sys
from typing import Any

from rockslab.host import Refusal

agent_path = sys.argv[0]


def _function(name: str) -> Any:
    module, _, function = name.rpartition(".")
    return getattr(importlib.import_module("rockslab.host." + module), function)


def answer(path: str, request_text: bytes) -> None:
    global agent_path
    agent_path = path
    request = json.loads(request_text.decode())
    try:
        reply = {"value": _function(request["function"])(**request["arguments"])}
    except Refusal as refusal:
        reply = {"refusal": str(refusal)}
    except OSError as error:
        reply = {"refusal": f"On the host: {error}. Fix this and run the playbook again."}
    print("rockslab-answer:" + json.dumps(reply))


def main() -> None:
    """`agent.pyz module.function ARGUMENT...`"""
    try:
        _function(sys.argv[1])(*sys.argv[2:])
    except (Refusal, OSError) as error:
        sys.exit(str(error))
