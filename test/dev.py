#!/usr/bin/python3
"""Keep PostgreSQL and some sources running, for experiments in psql.

Usage: test/dev.py [SOURCE...]

Each source gets an empty database "dev", and a foreign server named after the source.
build/dev/psql opens the local database, and build/dev/SOURCE the source's own shell.
build/dev/install rebuilds the extension for the sessions that start afterwards.
"""

import os
import shlex
import shutil
import signal
import sys

from support import registry, sandbox
from support.installation import installation
from support.postgres import Postgres

SCRIPTS = sandbox.CHECKOUT / "build/dev"


def write_script(name, *command):
    path = SCRIPTS / name
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o700)


def main():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    SCRIPTS.mkdir(parents=True, exist_ok=True)
    names = registry.select(" ".join(sys.argv[1:]) or "default")
    for name in names:
        registry.kinds()[name].prepare()
    postgres = Postgres()
    db = postgres.open_database("dev")
    write_script("psql", *postgres.psql_command("dev"))
    write_script("install", *installation().install_command())
    for name in names:
        source = registry.running(name)
        source.create_database("dev").create_server(db, name)
        if shell := source.shell_command("dev"):
            write_script(name, *shell)
        print(f"server {name}: {source.server_options('dev')} {source.mapping_options()}")
    print(f"log: {postgres.process.log}\nready; stop with Ctrl-C or kill {os.getpid()}", flush=True)
    signal.pause()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        pass
    finally:
        shutil.rmtree(SCRIPTS, ignore_errors=True)
