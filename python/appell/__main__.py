"""The `appell` command. It runs the program, but for a sweep with `--scheduler`, which needs Dask."""

import os
import signal
import sys
from pathlib import Path


def main() -> int:
    words = sys.argv[1:]
    options = {word.partition("=")[0] for word in words}
    if words[:1] == ["sweep"] and "--scheduler" in options and not options & {"-h", "--help"}:
        from ._cluster_command import run

        return run(words)
    program = Path(__file__).parent / "bin" / "appell"
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)  # Python ignores these, and the program would inherit that
    try:
        os.execv(program, ["appell", *words])
    except OSError as error:
        print(f"error: cannot run '{program}': {error.strerror}\n  install Appell again", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
