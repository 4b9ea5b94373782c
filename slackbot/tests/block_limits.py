"""Slack's documented limits on blocks and views, checked without reference to our own layouts."""

import json

MOST = {
    ("section", "text"): 3000,
    ("header", "text"): 150,
    ("button", "text"): 75,
    ("button", "value"): 2000,
    ("input", "label"): 2000,
    ("modal", "title"): 24,
    ("modal", "submit"): 24,
    ("modal", "close"): 24,
    ("modal", "private_metadata"): 3000,
    ("section", "fields"): 10,
    ("context", "elements"): 10,
    ("actions", "elements"): 25,
    ("static_select", "options"): 100,
    ("modal", "blocks"): 100,
    ("home", "blocks"): 100,
    ("plain_text_input", "initial_value"): 3000,
}


def message_error(message):
    blocks = message.get("blocks") or []
    if not (message.get("text") or blocks):
        return "no_text"
    if len(message.get("text", "")) > 40_000:
        return "msg_too_long"
    if len(blocks) > 50 or not is_valid(blocks):
        return "invalid_blocks"
    if len(json.dumps(blocks, ensure_ascii=False)) > 11_000:
        return "msg_blocks_too_long"
    return None


def view_error(view):
    if len(json.dumps(view).encode()) > 250_000:
        return "view_too_large"
    return None if is_valid(view) else "invalid_arguments"


def is_valid(node):
    if isinstance(node, list):
        # Block ids are unique in a surface, and action ids in a block.
        ids = [part.get("block_id") or part.get("action_id") for part in node]
        ids = list(filter(None, ids))
        return len(ids) == len(set(ids)) and all(map(is_valid, node))
    if not isinstance(node, dict):
        return True
    kind = node.get("type")
    if kind in ("plain_text", "mrkdwn"):
        return 1 <= len(node["text"]) <= 3000
    if kind is None and "value" in node:
        return len(node["text"]["text"]) <= 75 and 1 <= len(node["value"]) <= 150
    for name, value in node.items():
        most = 255 if name.endswith("_id") else MOST.get((kind, name))
        if most and not 1 <= len(value["text"] if isinstance(value, dict) else value) <= most:
            return False
    if any(len(cell["text"]) > 2000 for cell in node.get("fields", ())):
        return False
    return all(map(is_valid, node.values()))
