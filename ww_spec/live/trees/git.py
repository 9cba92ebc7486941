"""A working tree as git sees it. The repository's own index and objects are only read."""

import os
import re
import shutil
import subprocess
from functools import cache

from ww_spec.live.store import remove

# Lines of `ls-files -v --stage`: a repository inside this one, and a file that git was told to
# assume unchanged (a small letter) or to skip (S).
_NESTED = re.compile(rb"\x00. 160000 [^\t]*\t([^\x00]*)")
_OVERLOOKED = re.compile(rb"\x00([a-zS]) ([^\t]*\t)([^\x00]*)")
_SETTINGS = (
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.looseCompression=1",
    "core.quotePath=false",
    # Each of these would have git pass over some changed files.
    "core.ignoreStat=false",
    "core.sparseCheckout=false",
    "core.protectNTFS=false",
    "core.protectHFS=false",
)


class GitTree:
    def __init__(self, top: str, objects: str, cache_folder: str) -> None:
        self.top, self.cache_folder = top, cache_folder
        self.name = self.prefix = ""
        own = os.path.join(cache_folder, "objects")
        os.makedirs(own, exist_ok=True)
        quoted = objects.replace("\\", "\\\\").replace('"', '\\"')
        self.env = _environment() | {
            "GIT_OBJECT_DIRECTORY": own,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{quoted}"',
        }
        self._patches = cache(self._read_patches)

    @classmethod
    def of(cls, folder: str, cache_folder: str) -> "GitTree | None":
        """Return the folder as it is now, or None if git does not look after it."""
        asked = ("--show-toplevel", "--git-path", "objects", "--git-path", "index")
        try:
            found = _git(folder, _environment(), "rev-parse", *asked)
        except OSError:
            return None
        paths = os.fsdecode(found.stdout).splitlines()
        if found.returncode or len(paths) != 3:
            return None
        top, objects, index = (os.path.join(os.path.realpath(folder), path) for path in paths)
        tree = cls(top, objects, cache_folder)
        return tree if tree._read(os.path.relpath(os.path.realpath(folder), top), index) else None

    def _read(self, prefix: str, real_index: str) -> bool:
        if prefix != "." and self._run("check-ignore", "-q", f"./{prefix}/").returncode == 0:
            return False
        index = os.path.join(self.cache_folder, f"index-{os.urandom(6).hex()}")
        self.env |= {"GIT_INDEX_FILE": index, "GIT_LITERAL_PATHSPECS": "1"}
        try:
            if os.path.exists(real_index):
                shutil.copy2(real_index, index)  # it knows which files need not be read again
            self._take_in(prefix)
            name = self._need("write-tree").strip()
            if prefix != ".":
                listed = self._need("ls-tree", "-d", name.decode(), "--", prefix).split()
                name = listed[2] if listed else self._need("mktree").strip()
        finally:
            remove(index, f"{index}.lock")
        self.name, self.prefix = name.decode(), "" if prefix == "." else prefix
        return True

    def _take_in(self, prefix: str) -> None:
        """Bring our index up to date with every file that is not ignored."""
        added = self._run("add", "--all", "--ignore-errors", "--", prefix)
        self._output(added, allowed=1)
        listing = b"\0" + self._listed("-v", "--stage", "--", prefix)
        if self._stop_overlooking(_OVERLOOKED.findall(listing)):
            self._take_in(prefix)
            return
        paths = _NESTED.findall(listing)
        if added.returncode:
            left = self._listed("--others", "--modified", "--exclude-standard", "--", prefix)
            paths += [path.rstrip(b"/") for path in left.split(b"\0")[:-1]]
        for path in dict.fromkeys(map(os.fsdecode, paths)):
            if os.path.isdir(os.path.join(self.top, path)):
                self._take_in_nested(path)
            else:
                self._take_in_unreadable(path)

    def _stop_overlooking(self, entries: list[tuple[bytes, bytes, bytes]]) -> bool:
        """Take the marks off these files in our index. Say whether any came off."""
        # What a sparse checkout leaves out has not been deleted.
        top = os.fsencode(self.top)
        lines = b"".join(
            content + path + b"\0"
            for mark, content, path in entries
            if mark.upper() != b"S" or os.path.lexists(os.path.join(top, path))
        )
        if lines:
            # This forgets their times too, which git has not kept honest while they were marked.
            self._need("update-index", "-z", "--index-info", given=lines)
        return bool(lines)

    def _take_in_unreadable(self, path: str) -> None:
        """Let a file's size and time stand for its content."""
        if os.path.lexists(full := os.path.join(self.top, path)):
            status = os.lstat(full)
            stamp = b"%d %d" % (status.st_size, status.st_ctime_ns)
            blob = self._need("hash-object", "-w", "--stdin", given=stamp).decode().strip()
            self._need("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")

    def _take_in_nested(self, path: str) -> None:
        """Put the files of a repository inside this one where git notes only its commit."""
        folder = os.path.join(self.top, path)
        if inner := os.path.exists(f"{folder}/.git") and self.of(folder, self.cache_folder):
            self.env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] += (
                ":" + inner.env["GIT_ALTERNATE_OBJECT_DIRECTORIES"]
            )
            self._need("update-index", "--force-remove", "--", path)
            self._need("read-tree", f"--prefix={path}/", inner.name)

    def _listed(self, *words: str) -> bytes:
        return self._need("ls-files", "-z", *words)

    def changes(self, since: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return the files that were added or changed, and those that were deleted."""
        found = self._diff(since, "--name-status", "-z")
        if found is None:
            everything = self._need("ls-tree", "-r", "--name-only", "-z", self.name)
            pairs = [("A", path) for path in os.fsdecode(everything).split("\0")[:-1]]
        else:
            words = os.fsdecode(found).split("\0")
            pairs = list(zip(words[::2], words[1::2], strict=False))
        pairs = [(how, path) for how, path in pairs if not path.startswith(".ww/")]
        files = tuple(path for how, path in pairs if how != "D")
        return files, tuple(path for how, path in pairs if how == "D")

    def last_commit(self) -> str:
        """Return a name for the folder as it was last committed, which need not be found."""
        head = self._run("rev-parse", "-q", "--verify", "HEAD").stdout.decode().strip()
        return f"{head or '0' * 40}:{self.prefix}"

    def uncommitted(self) -> str:
        """Return how the tree differs from the last commit, for a person to read."""
        found = self._diff(self.last_commit(), "--stat=100,70,60")
        if found is None:
            return "None of them is committed."
        if not found:
            latest = self._need("log", "-3", "--format=%h %s", "--stat=100,70,20")
            found = b"All of them are committed. The latest commits:\n" + latest
        return found.decode(errors="replace").rstrip()

    def changed_lines(self, since: str, path: str) -> str | None:
        return self._patches(since).get(path)

    def _read_patches(self, since: str) -> dict[str, str]:
        # A change of type gives two patches for one name, so those count as wholly changed.
        options = ("--diff-filter=M", "--no-ext-diff", "--no-textconv")
        names = os.fsdecode(self._diff(since, *options, "--name-only", "-z") or b"").split("\0")
        patches = re.split(rb"(?m)^diff --git ", self._diff(since, *options, "-U0") or b"")[1:]
        return {
            name: b"\n".join(re.findall(rb"(?m)^[-+](.*)", patch.partition(b"\n@@")[2])).decode(
                errors="replace"
            )
            for name, patch in zip(names, patches, strict=False)
            if b"\nBinary files " not in patch
        }

    def _diff(self, since: str, *options: str) -> bytes | None:
        """Return None if the earlier tree is not to be found, as when git was not there then."""
        done = self._run("diff-tree", "-r", "--no-renames", *options, since, self.name, "--")
        return None if done.returncode else done.stdout

    def _run(self, *words: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        return _git(self.top, self.env, *words, given=given)

    def _need(self, *words: str, given: bytes = b"") -> bytes:
        return self._output(self._run(*words, given=given))

    def _output(self, done: "subprocess.CompletedProcess[bytes]", allowed: int = 0) -> bytes:
        if not 0 <= done.returncode <= allowed:
            cause = done.stderr.decode(errors="replace").strip()
            raise OSError(f"the files in {self.top} could not be surveyed: {cause}")
        return done.stdout


def _environment() -> dict[str, str]:
    # Inside a git hook, these would point every call at the hook's repository.
    outer = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
    return {name: value for name, value in os.environ.items() if name not in outer}


def _git(
    folder: str, env: dict[str, str], *words: str, given: bytes = b""
) -> "subprocess.CompletedProcess[bytes]":
    argv = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *words]
    return subprocess.run(argv, cwd=folder, env=env, input=given, capture_output=True)
