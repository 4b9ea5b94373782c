"""What a client written against one OpenAPI schema would lose under another."""

UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
INFINITY = float("inf")


def narrowings(old, new):
    return list(Comparison(old, new).operations())


class Comparison:
    def __init__(self, old, new):
        self.old, self.new = old, new

    def operations(self):
        for path, methods in self.old["paths"].items():
            for method, was in methods.items():
                name, now = f"{method.upper()} {path}", self.new["paths"].get(path, {}).get(method)
                if now is None:
                    yield f"{name} is gone"
                    continue
                if now["operationId"] != was["operationId"]:
                    yield f"{name} has a new id"
                if any(way not in now["security"] for way in was["security"]):
                    yield f"{name} has lost a way to sign in"
                yield from self.values(_parameters(was), _parameters(now), f"{name} parameters")
                yield from self.bodies(was, now, name)

    def bodies(self, was, now, name):
        before, after = was.get("requestBody", {}), now.get("requestBody", {})
        if after.get("required") and not before.get("required"):
            yield f"{name} now needs a body"
        yield from self.contents(before, after, f"{name} body", sent=True)
        for status, before in was["responses"].items():
            after = now["responses"].get(status, {})
            yield from self.contents(before, after, f"{name} {status}", sent=False)

    def contents(self, before, after, where, *, sent):
        for media, content in before.get("content", {}).items():
            if now := after.get("content", {}).get(media):
                yield from self.values(content["schema"], now["schema"], where, sent=sent)
            else:
                yield f"{where} is gone"

    def values(self, was, now, where, *, sent=True):
        """What is `sent` must still be taken; what comes back must hold no new kind of value."""
        before, after = _choices(was, self.old), _choices(now, self.new)
        for kind in before.keys() - after.keys() if sent else after.keys() - before.keys():
            yield f"{where} {'no longer takes' if sent else 'may now be'} {kind}"
        for kind in sorted(before.keys() & after.keys()):
            yield from _limits(before[kind], after[kind], where, sent)
            yield from self.parts(before[kind], after[kind], where, sent)

    def parts(self, was, now, where, sent):
        needed_before, needed_now = set(was.get("required", ())), set(now.get("required", ()))
        for field, schema in was.get("properties", {}).items():
            if field not in now.get("properties", {}):
                yield f"{where}.{field} is gone"
                continue
            yield from self.values(schema, now["properties"][field], f"{where}.{field}", sent=sent)
            if not sent and field in needed_before - needed_now:
                yield f"{where}.{field} may now be absent"
        for field in sorted(needed_now - needed_before) if sent else ():
            yield f"{where}.{field} is now required"
        for part in ("items", "additionalProperties"):
            if isinstance(was.get(part), dict) and isinstance(now.get(part), dict):
                yield from self.values(was[part], now[part], f"{where}[]", sent=sent)


def _parameters(operation):
    named = {f"{each['in']}:{each['name']}": each for each in operation["parameters"]}
    return {
        "properties": {name: each["schema"] for name, each in named.items()},
        "required": [name for name, each in named.items() if each["required"]],
    }


def _choices(schema, document):
    """A schema's alternatives, each under its type or, in a tagged union, its tag."""
    if reference := schema.get("$ref"):
        return _choices(document["components"]["schemas"][reference.split("/")[-1]], document)
    if parts := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return {kind: each for part in parts for kind, each in _choices(part, document).items()}
    tags = [each["const"] for each in schema.get("properties", {}).values() if "const" in each]
    return {" ".join([schema.get("type", "anything"), *tags]): schema}


def _limits(was, now, where, sent):
    if "enum" in now and (sent or "enum" in was):
        lost = [each for each in was.get("enum", ["free text"]) if each not in now["enum"]]
        yield from (f"{where} has lost {each}" for each in lost)
    changed = [each for each in ("format", "pattern") if was.get(each) != now.get(each)]
    changed = [each for each in changed if each in (now if sent else was)]
    if sent:
        changed += [b for b in UPPER_BOUNDS if now.get(b, INFINITY) < was.get(b, INFINITY)]
        changed += [b for b in LOWER_BOUNDS if now.get(b, -INFINITY) > was.get(b, -INFINITY)]
        changed += ["default"] if was.get("default") != now.get("default") else []
    yield from (f"{where} has a new {each}" for each in changed)
