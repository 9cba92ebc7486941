"""The files that a shell command plainly writes: by redirection, or with a common file utility.

No reading of a command line can find all that it writes. What this misses, the comparison of the
working tree finds at the hand-in; so in doubt it names nothing.
"""

import os
import re

_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|()<>'"\\])+"""
_HEREDOC = rf"(?<!<)<<-?[ \t]*({_WORD})"
_TOKEN = rf"""(?sx)
    \#[^\n]* | \[\[.*?\]\] | \$?\(\(.*?\)\)
  | (?P<redirect> \d*[<>]&-? | &>>? | \d*>[>|]? | <+ )
  | (?P<end> [;&|()\n] )
  | (?P<word> {_WORD} )
"""
_QUOTED = r"""(?s)'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)"""
_KEYWORDS = ("{", "!", "if", "then", "else", "do", "sudo")
# With these, the last word of `cp` or `mv` is not simply where the others go.
_OTHER_TARGET = r"-\w*[tTS]|--(target|no-target|suffix|parents)"


def targets(source: str, start: str) -> list[str]:
    """Return the absolute paths that a command writes if it is run in `start`."""
    found: list[str] = []
    words: list[str] = []
    outer: list[str] = []  # where each open subshell was entered
    made: list[str] = []  # folders that will be there by then
    folder, redirect = start, ""
    for token in re.finditer(_TOKEN, _without_heredocs(source)):
        if token["redirect"]:
            redirect = token[0]
        elif token["word"] and token[0] != "\\\n":
            word = _unquoted(token[0])
            if ">" in redirect and not redirect.endswith(("&", "-")):
                found.append(os.path.join(folder, os.path.expanduser(word)))
            elif not redirect and (words or word not in _KEYWORDS):
                words.append(os.path.expanduser(word))
            redirect = ""
        elif token["end"]:
            if words[:1] in (["cd"], ["pushd"], ["popd"]):
                plain = words[1:] and not words[1].startswith("-")
                folder = os.path.join(folder, words[1]) if plain else "$unknown"
            elif words[:1] == ["mkdir"]:
                made += [os.path.normpath(os.path.join(folder, word)) for word in words[1:]]
            elif words:
                found += _changed_by(words, folder, made)
            if token[0] == "(":
                outer.append(folder)
            elif token[0] == ")" and outer:
                folder = outer.pop()
            words, redirect = [], ""
    return [path for path in found if not re.search(r"[$`*?{]", path.removeprefix(start))]


def _unquoted(word: str) -> str:
    return re.sub(_QUOTED, lambda part: "".join(part.groups("")), word)


def _without_heredocs(source: str) -> str:
    lines = source.split("\n")
    last = {line.lstrip("\t"): number for number, line in enumerate(lines)}
    kept = ""
    ends: list[str] = []
    for number, line in enumerate(lines):
        if not ends:
            # A `<<` that no later line ends is a shift, or is quoted.
            named = map(_unquoted, re.findall(_HEREDOC, line))
            ends = [end for end in named if last.get(end, 0) > number]
            kept += f"{re.sub(_HEREDOC, '', line) if ends else line}\n"
        elif line.lstrip("\t") == ends[0]:
            del ends[0]
    return kept


def _changed_by(words: list[str], folder: str, made: list[str]) -> list[str]:
    program, *arguments = words
    options = [word for word in arguments if word.startswith("-")]
    operands = [os.path.join(folder, w) for w in arguments if w and not w.startswith("-")]
    match os.path.basename(program):
        case "rm" | "tee":
            return operands
        case "touch" if not options:
            return operands
        case "sed" if options in (["-i"], ["-i", "-E"], ["-E", "-i"], ["-i", "-e"]):
            return operands[1:]
        case "cp" | "mv" as name if operands[1:]:
            if any(re.match(_OTHER_TARGET, option) for option in options):
                return []
            *sources, target = operands
            into = len(sources) > 1 or _is_folder(target, made)
            return sources * (name == "mv") + [_copy(each, target, into) for each in sources]
    return []


def _is_folder(path: str, made: list[str]) -> bool:
    coming = any(f"{each}/".startswith(f"{os.path.normpath(path)}/") for each in made)
    return coming or path.endswith("/") or os.path.isdir(path)


def _copy(source: str, target: str, into: bool) -> str:
    """Return where a file lands. For a folder, one of its files stands for all."""
    source = source.rstrip("/")
    copy = os.path.join(target, os.path.basename(source)) if into else target
    files = (os.path.join(each, name) for each, _, names in os.walk(source) for name in names)
    return copy + next(files, source).removeprefix(source)
