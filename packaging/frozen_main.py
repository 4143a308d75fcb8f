"""Where the self-contained app starts. It has no `python -m`, so its jobs start here too."""

import os
import sys

# The browser and the person's player must not load the app's libraries, and a job sets its own.
if sys.platform == "linux":
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
# Started from an icon on Windows, it has neither.
if sys.stdout is None or sys.stderr is None:
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: PTH123, SIM115

if sys.argv[1:2] == ["engine.worker"]:
    from engine.worker import serve

    serve(sys.argv[2])
else:
    from explorer.cli import main

    sys.exit(main())
