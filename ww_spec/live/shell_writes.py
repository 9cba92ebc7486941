"""The files that a shell command plainly writes: by redirection, or with a common file utility.

No reading of a command line can find all that it writes. What this misses, the comparison of the
working tree finds at the hand-in; so in doubt it names nothing.
"""

import os
import re

_HEREDOC = r"""(?ms)(?<!<)<<-?[ \t]*\\?(['"]?)(\w+)\1([^\n]*)\n.*?^\t*\2$"""
_TOKEN = r"""(?sx)
    \#[^\n]* | \[\[.*?\]\] | \$?\(\(.*?\)\)
  | (?P<redirect> \d*[<>]&-? | &>>? | \d*>[>|]? | <+ )
  | (?P<end> [;&|()\n] )
  | (?P<word> (?: '[^']*' | "(?:\\.|[^"\\])*" | \\. | [^\s;&|()<>'"\\] )+ )
"""
_QUOTED = r"""(?s)'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)"""
_KEYWORDS = ("{", "!", "if", "then", "else", "do", "sudo")


def targets(source: str) -> list[str]:
    """Return paths that are absolute, or relative to where the command starts."""
    found: list[str] = []
    words: list[str] = []
    outer: list[str] = []  # where each open subshell was entered
    folder = redirect = ""
    for token in re.finditer(_TOKEN, re.sub(_HEREDOC, r"\3", source) + "\n"):
        if token["redirect"]:
            redirect = token[0]
        elif token["word"] and token[0] != "\\\n":
            word = re.sub(_QUOTED, lambda part: "".join(part.groups("")), token[0])
            if ">" in redirect and not redirect.endswith(("&", "-")):
                found.append(os.path.join(folder, os.path.expanduser(word)))
            elif not redirect and (words or word not in _KEYWORDS):
                words.append(os.path.expanduser(word))
            redirect = ""
        elif token["end"]:
            if words[:1] in (["cd"], ["pushd"], ["popd"]):
                plain = words[1:] and not words[1].startswith("-")
                folder = os.path.join(folder, words[1]) if plain else "$unknown"
            elif words:
                found += [os.path.join(folder, path) for path in _changed_by(*words)]
            if token[0] == "(":
                outer.append(folder)
            elif token[0] == ")" and outer:
                folder = outer.pop()
            words, redirect = [], ""
    return [path for path in found if not any(char in path for char in "$`*?{")]


def _changed_by(program: str, *arguments: str) -> list[str]:
    options = [word for word in arguments if word.startswith("-")]
    operands = [word for word in arguments if word and not word.startswith("-")]
    match os.path.basename(program):
        case "rm" | "tee":
            return operands
        case "touch" if not options:
            return operands
        case "sed" if options in (["-i"], ["-i", "-E"], ["-E", "-i"], ["-i", "-e"]):
            return operands[1:]
        case "cp" | "mv" as name if len(operands) == 2 and "-t" not in options:
            source, target = operands
            # Without an extension it may well be a folder, and then the file's name is unknown.
            return [source] * (name == "mv") + [target] * bool(os.path.splitext(target)[1])
    return []
