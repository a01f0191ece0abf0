"""Where the tests find the project and its programs."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TILESCOPE", ROOT / "build" / "tilescope")).resolve()
