"""Check that the includes of the given files run one way, and use only public headers."""

import re
import sys
from pathlib import Path

# The folders from the top down, each with the headers that other folders may include.
LAYERS = {
    "command": {"command.h"},
    "exec": {"scan.h", "modify.h"},
    "plan": {"planner.h", "modify/modify.h"},
    "deparse": {"deparse.h", "statement/dml.h"},
    "metadata": {"metadata.h", "describe.h", "distribution.h"},
    "connection": {"stream.h", "monitor.h"},
    "convert": {"convert.h"},
    "options": {"option.h", "server.h"},
    "sources": {"registry.h"},
    "dialect": {"dialect.h", "writes.h"},
    "bridge": {"bridge.h", "errors.h", "jdbc/profile.h", "odbc/profile.h", "odbc/session.h"},
    "driver": {
        "bridge/protocol.h",
        "link.h",
        "tls.h",
        "numeric.h",
        "variant.h",
        "driver.h",
        "mariadb_client.h",
    },
    "common": None,  # Each of its small modules has a header of its own.
}


def complaint(path, header):
    """What is wrong with a file's including one of the project's headers, or None."""
    layer, (target, *rest) = path.parts[0], header.parts
    if target == layer or target not in LAYERS:
        return None
    if layer in LAYERS and list(LAYERS).index(target) < list(LAYERS).index(layer):
        return f"{layer}/ lies below {target}/"
    if LAYERS[target] is not None and "/".join(rest) not in LAYERS[target]:
        return f"that header is private to {target}/"
    return None


def main():
    files = [f for f in map(Path, sys.argv[1:]) if f.parts[0] in LAYERS or len(f.parts) == 1]
    failed = False
    for path in sorted(files):
        for header in map(Path, re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE)):
            if header.exists() and (reason := complaint(path, header)):
                print(f"{path}: includes {header}, but {reason}")
                failed = True
    return failed


if __name__ == "__main__":
    sys.exit(main())
