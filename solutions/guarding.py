"""Cases that leave an error to the requirement that is about it, so that it is charged once."""


def unless_error(call: str, otherwise: object, tried: str = "") -> str:
    """Return the case for `call`. If that fails, or else `tried` does, it gives `otherwise`."""
    lines = ["try:", f"    result = {tried or call}"]
    lines += ["except Exception:  # another requirement marks that", f"    result = {otherwise!r}"]
    lines += ["else:", f"    result = {call}"] if tried else []
    return "\n".join([*lines, "result"])
