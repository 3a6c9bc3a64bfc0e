"""PostgreSQL with assertions, built from the distribution's source package."""

import platform
import tarfile
import tempfile
from pathlib import Path

from support import cache, sandbox

CONFIGURE = [
    "--enable-cassert",
    "--with-icu",
    "--with-openssl",
    "--with-system-tzdata=/usr/share/zoneinfo",
    "--without-readline",
    "--without-zlib",
    "CFLAGS=-O0 -g1",
]


def _download(package, folder):
    """Fetch and unpack the upstream part, with package lists of our own beside the system's."""
    line = "deb-src $(REPO_URI) $(RELEASE) main"
    origin = f"Origin: {platform.freedesktop_os_release()['ID'].capitalize()}"
    archives = sandbox.run("apt-get", "indextargets", "--format", line, "Component: main", origin)
    (folder / "sources.list").write_text(archives)
    (folder / "lists/partial").mkdir(parents=True)
    apt = [
        "apt-get",
        f"--option=Dir::Etc::SourceList={folder}/sources.list",
        "--option=Dir::Etc::SourceParts=/dev/null",
        f"--option=Dir::State::Lists={folder}/lists",
        f"--option=Dir::Cache={folder}",
    ]
    sandbox.run(*apt, "update")
    sandbox.run(*apt, "source", "--download-only", package, cwd=folder)
    (tarball,) = folder.glob("*.orig.tar.*")
    with tarfile.open(tarball) as archive:
        archive.extractall(folder / "tree")
    (tree,) = (folder / "tree").iterdir()
    return tree


def postgresql_with_assertions(version):
    """The prefix of the installation."""

    def create(path):
        # PostgreSQL generates its headers only in a make that no other make has called.
        env = sandbox.outside_make()
        with tempfile.TemporaryDirectory() as folder:
            tree = _download(f"postgresql-{version}", Path(folder))
            sandbox.run("nice", "./configure", f"--prefix={path}", *CONFIGURE, cwd=tree, env=env)
            sandbox.run("nice", "make", "install", cwd=tree, env=env)

    return cache.entry(f"postgresql-{version}-assertions", create)
