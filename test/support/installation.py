"""A private copy of a PostgreSQL installation, with the extension built and installed in it.

PostgreSQL finds its libraries and shared files relative to its own binary. A copy of that
binary among symbolic links to the rest is an installation that we may write to.
"""

import functools
import os
import shutil
from pathlib import Path

from support import cache, sandbox

BUILD_INPUTS = {".c", ".h", ".mk", ".sql", ".control", ".out", ".java"}
SANITIZE = os.environ.get("SANITIZE")

# PostgreSQL supports a module with assertions in a server without: see ExceptionalCondition in c.h.
PROFILE = ["-DUSE_ASSERT_CHECKING"] if os.environ.get("ASSERTIONS") == "yes" else []
PROFILE += [f"-fsanitize={SANITIZE}", "-fno-omit-frame-pointer"] if SANITIZE else []


class Installation:
    def __init__(self, pg_config):
        found = shutil.which(pg_config)
        if found is None:
            raise RuntimeError(f"{pg_config} was not found: run make test, or set PG_CONFIG")
        self.pg_config = Path(found).absolute()
        self.bindir = Path(self.setting("bindir"))
        self.root = sandbox.folder("install")
        self.postgres = self._private(self.bindir / "postgres")
        self.pkglibdir = self._private(Path(self.setting("pkglibdir")))

        sharedir, pkglibdir = Path(self.setting("sharedir")), Path(self.setting("pkglibdir"))
        self._copy_binary(sharedir, pkglibdir)
        for folder in (sharedir / "extension", sharedir, pkglibdir):
            self._link_contents(folder)

    def setting(self, name):
        return sandbox.run(self.pg_config, f"--{name}").strip()

    def server_environment(self):
        """PostgreSQL is not built with the sanitizers, so their library must be loaded first."""
        if not SANITIZE:
            return {}
        library = sandbox.run("gcc", "-print-file-name=libasan.so").strip()
        return {
            "LD_PRELOAD": f"{library} {_demangler_stub()}",
            # A backend frees nothing at its end, and measures its stack by the addresses in it.
            "ASAN_OPTIONS": "abort_on_error=1:detect_leaks=0:detect_stack_use_after_return=0",
            "UBSAN_OPTIONS": "print_stacktrace=1",
        }

    def install_extension(self):
        """Build and install. Sessions that start afterwards load the new modules."""
        with cache.locked(f"build-{cache.digest(sandbox.CHECKOUT)}"):
            self.make("install", f"DESTDIR={self.root}")
        sandbox.run("chmod", "-R", "a+rX", self.root)

    def install_commit(self, commit, drivers):
        """Install the extension as it was at a commit, which is built once into the cache."""

        def make(folder, *arguments):
            variables = [f"PG_CONFIG={self.pg_config}", "COPT=-O0", f"DRIVERS={drivers}"]
            command = ["make", "-s", "-C", folder, *variables, *self._compiler(folder)]
            sandbox.run(*command, *arguments, env=sandbox.outside_make())

        def build(folder):
            folder.mkdir()
            sandbox.run("git", "archive", "-o", folder / "source.tar", commit, cwd=sandbox.CHECKOUT)
            sandbox.run("tar", "-xf", "source.tar", cwd=folder)
            make(folder, f"-j{os.cpu_count()}")

        name = f"commit-{cache.digest(commit, drivers, self.bindir, self.setting('version'))}"
        make(cache.entry(name, build), "install", f"DESTDIR={self.root}")
        sandbox.run("chmod", "-R", "a+rX", self.root)

    def make(self, *arguments):
        return sandbox.run(*self._make(), *arguments, env=sandbox.outside_make())

    def install_command(self):
        return [*self._make(), "install", f"DESTDIR={self.root}"]

    def _private(self, path):
        return self.root / path.relative_to("/")

    def _copy_binary(self, *folders):
        """conda-forge's binary ignores where it is, but leaves room after each path for another."""
        binary = (self.bindir / "postgres").read_bytes()
        for folder in folders:
            new = b"\0" + bytes(self._private(folder)) + b"\0"
            binary = binary.replace((b"\0" + bytes(folder)).ljust(len(new), b"\0"), new)
        self.postgres.parent.mkdir(parents=True)
        self.postgres.write_bytes(binary)
        self.postgres.chmod(0o755)

    def _link_contents(self, folder):
        self._private(folder).mkdir(parents=True, exist_ok=True)
        for path in folder.iterdir():
            if not path.name.startswith("federate_fdw") and not self._private(path).exists():
                self._private(path).symlink_to(path)

    def _make(self):
        """Share the objects of a plain make. Any other build has a folder of its own."""
        werror = os.environ.get("WERROR", "")
        if str(self.pg_config) == shutil.which("pg_config") and not werror and not PROFILE:
            return ["make", "-s", "-C", sandbox.CHECKOUT]
        folder = sandbox.CHECKOUT / "build" / cache.digest(self.bindir, werror, PROFILE)
        _link_sources(folder)
        variables = [f"PG_CONFIG={self.pg_config}", f"WERROR={werror}", *self._compiler(folder)]
        variables.append(f"PROFILE={' '.join(PROFILE)}")
        return ["make", "-s", f"-j{os.cpu_count()}", "-C", folder, *variables]

    def _compiler(self, folder):
        """conda-forge builds with its own GCC 14 and iconv, and a glibc that has xlocale.h."""
        if shutil.which(self.setting("cc").split()[0]):
            return []
        for name, real in (("xlocale.h", "locale.h"), ("iconv.h", "/usr/include/iconv.h")):
            if not (folder / name).exists():
                (folder / name).write_text(f"#include <{real}>\n")
        flags = self.setting("cflags").replace("-Wmissing-variable-declarations", "")
        return ["CC=gcc", "AR=ar", f"CFLAGS={flags}"]


def _demangler_stub():
    """AddressSanitizer looks for this symbol as it starts, which may be inside gettext.

    If that fails, dlerror enters gettext again and spoils its lock, and Debian's server hangs.
    """

    def build(folder):
        folder.mkdir()
        source = "void swift_demangle(void) {}"
        sandbox.run("gcc", "-shared", "-xc", "-", "-o", folder / "stub.so", input=source)

    return cache.entry("demangler-stub", build) / "stub.so"


def _link_sources(folder):
    for link in list(folder.rglob("*")):
        if link.is_symlink() and not link.exists():
            link.unlink()
    for path in sandbox.CHECKOUT.rglob("*"):
        name = path.relative_to(sandbox.CHECKOUT)
        wanted = path.suffix in BUILD_INPUTS or path.name == "Makefile"
        if wanted and name.parts[0] != "build" and not (folder / name).is_symlink():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(path)


@functools.cache
def installation():
    """The installation under test, which PG_CONFIG names, with the extension in it."""
    chosen = Installation(os.environ.get("PG_CONFIG", "pg_config"))
    chosen.install_extension()
    return chosen
